/**
 * Makes text from an audited file safe to print on one line: it cannot move the cursor, reorder the
 * line, or pass for a GitHub Actions command.
 */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]|#(?=#\[)|(?<=^\s*):(?=:)/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
