import { closest, distance } from "fastest-levenshtein";

/** A sentence that leads from a mistyped name to the right one. */
export function suggest(typed: string, known: readonly string[]): string {
  if (known.length === 0) return "None is defined.";
  const nearest = closest(typed, known);
  const isNear = distance(typed.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, typed.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `Choose from: ${known.join(", ")}.`;
}
