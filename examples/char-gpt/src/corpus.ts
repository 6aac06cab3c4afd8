import { readFileSync } from "node:fs";

/** The text cannot be read, or will not do. */
export class TextError extends Error {}

/** One spelling for line ends and for accented letters, however the text was saved. */
function normalized(text: string): string {
  return text.replace(/\r\n?/g, "\n").normalize();
}

export function readText(file: string, encoding: string): string {
  try {
    return normalized(new TextDecoder(encoding, { fatal: true }).decode(readFileSync(file)));
  } catch (error) {
    const advice =
      error instanceof TypeError ? ". Name its encoding with --encoding, such as utf-16le or latin1." : "";
    throw new TextError(`Cannot read ${file}: ${(error as Error).message}${advice}`);
  }
}

/** Numbers the code points that a text holds. */
export class Alphabet {
  readonly characters: readonly string[];
  readonly #tokens: ReadonlyMap<string, number>;

  constructor(text: string) {
    this.characters = [...new Set(text)].sort();
    this.#tokens = new Map(this.characters.map((character, token) => [character, token]));
  }

  encode(text: string): Int32Array {
    const spelled = normalized(text);
    const tokens = new Int32Array(spelled.length);
    let count = 0;
    for (const character of spelled) {
      const token = this.#tokens.get(character);
      if (token === undefined)
        throw new TextError(`The text has no ${JSON.stringify(character)} to learn from.`);
      tokens[count++] = token;
    }
    return tokens.subarray(0, count);
  }
}

/** Holds back the last tenth. Each part must fill the context and have a token left to predict. */
export function splitTokens(
  tokens: Int32Array,
  context: number,
): { training: Int32Array; validation: Int32Array } {
  const least = context + 1;
  if (tokens.length < 2 * least) {
    const needs = `a context of ${context} needs ${2 * least} characters, and it has ${tokens.length}`;
    throw new TextError(`The text is too short: ${needs}. Give a longer one, or a smaller --context.`);
  }
  const end = tokens.length - Math.max(least, Math.floor(tokens.length / 10));
  return { training: tokens.subarray(0, end), validation: tokens.subarray(end) };
}
