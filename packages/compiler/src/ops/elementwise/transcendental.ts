import { add, div, mul, neg, square, sub } from "./arithmetic.ts";
import { type Elementwise, elementwise } from "./define.ts";
import { equal, greaterEqual, logicalAnd, where } from "./logic.ts";

type Gradient = Parameters<typeof elementwise>[2]["gradient"];

function floatFunction(name: string, gradient: Gradient, formula = `${name}(a)`): Elementwise<1> {
  return elementwise(name, 1, { formulas: { float: formula }, floats: true, gradient });
}

export const sqrt = floatFunction("sqrt", (g, y) => [div(g, add(y, y))]);
export const rsqrt = floatFunction(
  "rsqrt",
  (g, y) => [mul(mul(g, -0.5), mul(y, square(y)))],
  "T(1) / sqrt(a)",
);
export const exp = floatFunction("exp", (g, y) => [mul(g, y)]);
export const log = floatFunction("log", (g, _, a) => [div(g, a)]);
export const log1p = floatFunction("log1p", (g, _, a) => [div(g, add(a, 1))]);
export const tanh = floatFunction("tanh", (g, y) => [mul(g, sub(1, square(y)))]);
export const sin: Elementwise<1> = floatFunction("sin", (g, _, a) => [mul(g, cos(a))]);
export const cos: Elementwise<1> = floatFunction("cos", (g, _, a) => [neg(mul(g, sin(a)))]);

export const pow: Elementwise<2> = elementwise("pow", 2, {
  formulas: {
    float: "pow(a, b)",
    // A negative power of an integer truncates, as in PyTorch.
    integer: `
      if (b < 0) return a == 1 ? T(1) : a == T(-1) ? ((b & 1) ? a : T(1)) : T(0);
      unsigned long long result = 1, base = a;
      for (; b != 0; b >>= 1, base *= base) if (b & 1) result *= base;
      return T(result);`,
  },
  gradient: (g, y, a, b) => [
    mul(g, mul(b, pow(a, where(equal(b, 0), 1, sub(b, 1))))),
    mul(g, mul(y, log(where(logicalAnd(equal(a, 0), greaterEqual(b, 0)), 1, a)))),
  ],
});
