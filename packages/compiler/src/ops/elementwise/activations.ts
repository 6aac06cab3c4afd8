import { mul, sub } from "./arithmetic.ts";
import { elementwise } from "./define.ts";
import { lessEqual, where } from "./logic.ts";

export const relu = elementwise("relu", 1, {
  formulas: { unsigned: "a", signed: "a < 0 ? T(0) : a", float: "select(a < T(0), T(0), a)" },
  gradient: (g, y) => [where(lessEqual(y, 0), 0, g)],
});

export const sigmoid = elementwise("sigmoid", 1, {
  formulas: { float: "T(1) / (T(1) + exp(-a))" },
  floats: true,
  gradient: (g, y) => [mul(g, mul(y, sub(1, y)))],
});
