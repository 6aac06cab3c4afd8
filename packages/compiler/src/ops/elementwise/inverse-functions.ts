import type { Value } from "../../graph/graph.ts";
import type { Parts } from "../complex.ts";
import { atan2 } from "./angles.ts";
import { abs, add, copySign, div, hypot, mul, neg, reciprocalComplex, square, sub } from "./arithmetic.ts";
import type { Elementwise } from "./define.ts";
import { floatFunction, rotated } from "./float-function.ts";
import { equal, greater, isInf, isNan, logicalOr, where } from "./logic.ts";
import { log1p, rsqrt, sqrtComplex } from "./transcendental.ts";

// The complex forms are Kahan's ("Branch Cuts for Complex Elementary Functions", 1987), in which the sign of
// a zero chooses the side of a cut.

/** The square roots of 1 - z and 1 + z. */
function rootsAround({ re, im }: Parts): [Parts, Parts] {
  return [sqrtComplex({ re: sub(1, re), im: neg(im) }), sqrtComplex({ re: add(1, re), im })];
}

/** Beyond this a square could overflow, and adding 1 changes nothing. */
const huge = 1e17;

function isUnbounded({ re, im }: Parts): Value {
  return logicalOr(isInf(re), isInf(im));
}

function asinComplex(z: Parts): Parts {
  const [below, above] = rootsAround(z);
  const run = where(isUnbounded(z), abs(z.im), sub(mul(below.re, above.re), mul(below.im, above.im)));
  const rise = where(
    isUnbounded(z),
    copySign(Infinity, z.im),
    sub(mul(below.re, above.im), mul(below.im, above.re)),
  );
  return { re: where(equal(z.re, 0), z.re, atan2(z.re, run)), im: asinh(rise) };
}

function acosComplex(z: Parts): Parts {
  const [below, above] = rootsAround(z);
  const angle = where(isUnbounded(z), atan2(abs(z.im), z.re), mul(atan2(below.re, above.re), 2));
  return { re: where(equal(z.re, 0), Math.PI / 2, angle), im: neg(asinComplex(z).im) };
}

function atanhComplex(z: Parts): Parts {
  const { re, im } = z;
  const size = abs(re);
  const isFar = greater(hypot(re, im), huge);
  const near = mul(log1p(mul(div(size, add(square(sub(1, size)), square(im))), 4)), 0.25);
  const growth = where(
    logicalOr(isUnbounded(z), equal(re, 0)),
    0,
    where(isFar, reciprocalComplex(z).re, near),
  );
  const turn = atan2(
    where(isFar, copySign(0, im), add(im, im)),
    where(isFar, -1, sub(oneMinusSquare(re), square(im))),
  );
  return { re: copySign(growth, re), im: where(isNan(im), im, mul(turn, 0.5)) };
}

function oneMinusSquare(a: Value): Value {
  return mul(sub(1, a), add(1, a));
}

const otherLeg = "sqrt((T(1) - a) * (T(1) + a))";

export const asin = floatFunction("asin", (g, _, a) => [mul(g, rsqrt(oneMinusSquare(a)))], {
  formula: `atan2(a, ${otherLeg})`,
  complex: asinComplex,
});
export const acos = floatFunction("acos", (g, _, a) => [neg(mul(g, rsqrt(oneMinusSquare(a))))], {
  formula: `atan2(${otherLeg}, a)`,
  complex: acosComplex,
});
export const atan = floatFunction("atan", (g, _, a) => [div(g, add(square(a), 1))], {
  formula: "atan2(a, T(1))",
  complex: rotated(atanhComplex),
});

/** `log1p(near)`, or for a large `x`, whose square could overflow, the logarithm of its double. */
function areaFormula(near: string): string {
  return `auto large = x > T(${huge.toExponential()}); T area = log1p(select(large, x, ${near})) + select(large, T(${Math.LN2}), T(0));`;
}

export const asinh: Elementwise<1> = floatFunction("asinh", (g, _, a) => [mul(g, rsqrt(add(square(a), 1)))], {
  formula: `T x = abs(a); ${areaFormula("x + x * x / (T(1) + sqrt(T(1) + x * x))")} return copySign(area, a);`,
  complex: rotated(asinComplex),
});
export const acosh = floatFunction("acosh", (g, _, a) => [mul(g, mul(rsqrt(sub(a, 1)), rsqrt(add(a, 1))))], {
  formula: `T x = a; ${areaFormula("x - T(1) + sqrt((x - T(1)) * (abs(x) + T(1)))")} return area;`,
  complex(z) {
    const { re, im } = acosComplex(z);
    return { re: abs(im), im: copySign(re, z.im) };
  },
});
export const atanh = floatFunction("atanh", (g, _, a) => [div(g, oneMinusSquare(a))], {
  formula: "T x = abs(a); return copySign(T(0.5) * log1p((x + x) / (T(1) - x)), a);",
  complex: atanhComplex,
});
