import type { Value } from "../../graph/graph.ts";
import { isConstant } from "../constants.ts";
import { type Elementwise, elementwise } from "./define.ts";
import { equal, greater, less, where } from "./logic.ts";

export const add = elementwise("add", 2, {
  formulas: { bool: "a | b", integer: "a + b", float: "a + b" },
  gradient: (g) => [g, g],
});

export const neg: Elementwise<1> = elementwise("neg", 1, {
  formulas: { integer: "-a", float: "-a" },
  gradient: (g) => [neg(g)],
});

export const sub = elementwise("sub", 2, {
  formulas: { integer: "a - b", float: "a - b" },
  gradient: (g) => [g, neg(g)],
  equals: (a, b) => isConstant(b, 0) && a,
});

export const mul: Elementwise<2> = elementwise("mul", 2, {
  formulas: { bool: "a & b", integer: "a * b", float: "a * b" },
  gradient: (g, _, a, b) => [mul(g, b), mul(g, a)],
  equals: (a, b) => (isConstant(b, 1) && a) || (isConstant(a, 1) && b),
});

export const div: Elementwise<2> = elementwise("div", 2, {
  formulas: { float: "a / b" },
  floats: true,
  gradient: (g, y, _, b) => [div(g, b), neg(mul(g, div(y, b)))],
  equals: (a, b) => isConstant(b, 1) && a,
});

export const square: Elementwise<1> = elementwise("square", 1, {
  formulas: { integer: "a * a", float: "a * a" },
  gradient: (g, _, a) => [mul(g, add(a, a))],
});

export const floor = elementwise("floor", 1, {
  formulas: { integer: "a", float: "floor(a)" },
  gradient: () => [null],
});

/** Has the sign of the divisor. An integer remainder by 0 is 0. */
export const remainder = elementwise("remainder", 2, {
  formulas: {
    unsigned: "b == 0 ? T(0) : T(a % b)",
    signed:
      "T r = (b == 0) | (b == -1) ? T(0) : T(a % b); return (r != 0) & ((r < 0) != (b < 0)) ? T(r + b) : r;",
  },
  gradient: "blocked",
});

export const sign = elementwise("sign", 1, {
  formulas: { integer: "(a > 0) - (a < 0)", float: "select(a > T(0), T(1), select(a < T(0), T(-1), a * a))" },
  gradient: () => [null],
});

export const abs = elementwise("abs", 1, {
  formulas: { bool: "a", unsigned: "a", signed: "a < 0 ? T(-a) : a", float: "abs(a)" },
  gradient: (g, _, a) => [mul(g, sign(a))],
});

/** Ties share the gradient evenly. */
function shareOfWinner(g: Value, tied: Value, lost: Value): Value {
  return where(lost, 0, where(tied, mul(g, 0.5), g));
}

export const maximum = elementwise("maximum", 2, {
  formulas: { bool: "a | b", integer: "a > b ? a : b", float: "select((a > b) | isNan(a), a, b)" },
  gradient: (g, _, a, b) => [
    shareOfWinner(g, equal(a, b), less(a, b)),
    shareOfWinner(g, equal(a, b), less(b, a)),
  ],
});

export const minimum = elementwise("minimum", 2, {
  formulas: { bool: "a & b", integer: "a < b ? a : b", float: "select((a < b) | isNan(a), a, b)" },
  gradient: (g, _, a, b) => [
    shareOfWinner(g, equal(a, b), greater(a, b)),
    shareOfWinner(g, equal(a, b), greater(b, a)),
  ],
});
