import { type Elementwise, elementwise } from "./define.ts";

function bitwise(name: string, formula: string): Elementwise<2> {
  return elementwise(name, 2, { formulas: { bool: formula, integer: formula }, gradient: "blocked" });
}

export const bitwiseAnd = bitwise("bitwiseAnd", "a & b");
export const bitwiseOr = bitwise("bitwiseOr", "a | b");
export const bitwiseXor = bitwise("bitwiseXor", "a ^ b");

export const bitwiseNot = elementwise("bitwiseNot", 1, {
  formulas: { bool: "a ^ 1", integer: "~a" },
  gradient: "blocked",
});

// C++ leaves a shift by the width or more undefined; NumPy shifts everything out.
const withinWidth = "(b >= 0) & (b < T(8 * sizeof(T)))";

export const leftShift = elementwise("leftShift", 2, {
  formulas: { integer: `${withinWidth} ? T(a << b) : T(0)` },
  gradient: "blocked",
});

export const rightShift = elementwise("rightShift", 2, {
  formulas: { integer: `${withinWidth} ? T(a >> b) : a < 0 ? T(-1) : T(0)` },
  gradient: "blocked",
});
