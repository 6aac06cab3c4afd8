import { describeValue, invalidArgument, type TenspoolError } from "../../errors.ts";
import { allAxes, formatShape, type Shape } from "../../types/shape.ts";
import type { Labels } from "./contract.ts";

export interface Labelling {
  readonly inputs: readonly Labels[];
  readonly output: Labels;
}

const ellipsis = "...";
const termPattern = /^[a-zA-Z]*(\.\.\.)?[a-zA-Z]*$/;

function lettersOf(term: string): string[] {
  return [...term.replace(ellipsis, "")];
}

/** The axes of an ellipsis are named from the right, as they broadcast. */
function labelsOf(term: string, hidden: number): string[] {
  const [before, after = ""] = term.split(ellipsis);
  const unnamed = allAxes(term.includes(ellipsis) ? hidden : 0).map(
    (axis) => `${ellipsis}[${axis - hidden}]`,
  );
  return [...before, ...unnamed, ...after];
}

/** Reads the notation of NumPy's einsum. */
export function parseEquation(equation: string, shapes: readonly Shape[]): Labelling {
  const fault = (detail: string): TenspoolError =>
    invalidArgument("einsum", `${detail}, in ${describeValue(equation)}.`);
  if (typeof equation !== "string") {
    throw invalidArgument(
      "einsum",
      `the equation must be a string such as "ij,jk->ik", got ${describeValue(equation)}.`,
    );
  }
  const [left, right, ...more] = equation.replace(/\s/g, "").split("->");
  const terms = left.split(",");
  if (more.length > 0 || ![...terms, right ?? ""].every((term) => termPattern.test(term))) {
    throw fault('each term must be letters with at most one "...", and there can be only one "->"');
  }
  if (terms.length !== shapes.length)
    throw fault(`there are ${terms.length} terms for ${shapes.length} tensors`);

  const hidden = terms.map((term, position) => {
    const count = shapes[position].length - lettersOf(term).length;
    if (count === 0 || (count > 0 && term.includes(ellipsis))) return count;
    throw fault(`the term "${term}" does not fit shape ${formatShape(shapes[position])}`);
  });
  const letters = terms.flatMap(lettersOf);
  const single = letters.filter((letter) => letters.indexOf(letter) === letters.lastIndexOf(letter));
  const result = right ?? ellipsis + single.sort().join("");
  for (const [position, letter] of lettersOf(result).entries()) {
    if (!letters.includes(letter)) throw fault(`no input has the output's "${letter}"`);
    if (lettersOf(result).indexOf(letter) < position) throw fault(`the output repeats "${letter}"`);
  }
  return {
    inputs: terms.map((term, position) => labelsOf(term, hidden[position])),
    output: labelsOf(result, Math.max(...hidden)),
  };
}
