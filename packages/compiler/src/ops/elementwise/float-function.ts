import type { Parts } from "../complex.ts";
import { type Definition, type Elementwise, elementwise } from "./define.ts";

export type ComplexFunction = (z: Parts) => Parts;

/** A function of one float. Without a formula it is the back ends' function of that name. */
export function floatFunction(
  name: string,
  gradient: Definition["gradient"],
  { formula = `${name}(a)`, complex }: { formula?: string; complex?: ComplexFunction } = {},
): Elementwise<1> {
  return elementwise(name, 1, { formulas: { float: formula }, floats: true, complex, gradient });
}

/** `f(iz) / i` for an odd function: sin from sinh, asinh from asin, and so on. */
export function rotated(f: ComplexFunction): ComplexFunction {
  const swapped: ComplexFunction = ({ re, im }) => ({ re: im, im: re });
  return (z) => swapped(f(swapped(z)));
}
