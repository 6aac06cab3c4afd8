import * as tp from "tenspool";
import { test } from "vitest";
import { expectClose } from "./expectations.ts";

const { PI, log, acosh, atanh, asinh } = Math;

// The special cases of C99 and the Array API standard. On a branch cut, the sign of a zero chooses the side.
test.each([
  ["sqrt", [-4, 0], [0, 2]],
  ["sqrt", [-4, -0], [0, -2]],
  ["sqrt", [NaN, Infinity], [Infinity, Infinity]],
  ["sqrt", [-Infinity, 1], [0, Infinity]],
  ["sqrt", [1e308, 1e308], [1.09868411346781e154, 4.550898605622274e153]],
  ["log", [-2, -0], [log(2), -PI]],
  ["log", [-0, 0], [-Infinity, PI]],
  ["log1p", [-1, 0], [-Infinity, 0]],
  ["exp", [Infinity, 0], [Infinity, 0]],
  ["exp", [-Infinity, 1], [0, 0]],
  ["cosh", [Infinity, 0], [Infinity, 0]],
  ["tanh", [1000, 1], [1, 0]],
  ["asin", [2, -0], [PI / 2, -acosh(2)]],
  ["acos", [-2, 0], [PI, -acosh(2)]],
  ["acosh", [-2, -0], [acosh(2), -PI]],
  ["asinh", [-0, 2], [-acosh(2), PI / 2]],
  ["asinh", [1e300, 0], [asinh(1e300), 0]],
  ["atanh", [2, -0], [atanh(0.5), -PI / 2]],
  ["atanh", [1, 0], [Infinity, 0]],
  ["atan", [-0, 2], [-PI / 2, atanh(0.5)]],
  ["atanh", [1e200, -1e200], [0, -PI / 2]],
  ["atanh", [0, Infinity], [0, PI / 2]],
  ["atanh", [Infinity, NaN], [0, NaN]],
  ["acos", [-Infinity, Infinity], [0.75 * PI, -Infinity]],
  ["acos", [0, NaN], [PI / 2, NaN]],
  ["asinh", [1, Infinity], [Infinity, PI / 2]],
  ["exp", [-Infinity, NaN], [0, 0]],
  ["expm1", [-Infinity, Infinity], [-1, 0]],
  ["sinh", [0, Infinity], [0, NaN]],
  ["cosh", [Infinity, NaN], [Infinity, NaN]],
  ["tanh", [Infinity, Infinity], [1, 0]],
  ["tanh", [NaN, 0], [NaN, 0]],
])("%s of %o", (name, parts, expected) => {
  const result = tp.complex(...parts.map((part) => tp.tensor(part, { dtype: "float64" })))[name]();
  expectClose(tp.stack([result.real(), result.imag()]), expected, 1e-14);
});
