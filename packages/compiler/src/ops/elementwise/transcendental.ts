import type { Value } from "../../graph/graph.ts";
import { type Parts, real } from "../complex.ts";
import { convert } from "../views.ts";
import { atan2 } from "./angles.ts";
import {
  abs,
  add,
  copySign,
  div,
  divNoNan,
  hypot,
  mul,
  neg,
  reciprocalComplex,
  square,
  sub,
  timesComplex,
} from "./arithmetic.ts";
import { type Elementwise, elementwise } from "./define.ts";
import { floatFunction, rotated } from "./float-function.ts";
import {
  equal,
  greater,
  greaterEqual,
  isInf,
  isNan,
  less,
  logicalAnd,
  logicalNot,
  logicalOr,
  where,
} from "./logic.ts";

/** `cosine * cos(turn) + i * sine * sin(turn)`. As in C99, a zero survives any factor, and so does a real infinity. */
function turned(cosine: Value, sine: Value, turn: Value): Parts {
  const undirected = isNan(cos(turn));
  const keeps = (size: Value, survives: Value, factor: Value): Value =>
    where(logicalAnd(undirected, survives), size, mul(size, factor));
  return {
    re: keeps(cosine, logicalOr(equal(cosine, 0), isInf(cosine)), cos(turn)),
    im: keeps(where(equal(turn, 0), copySign(1, sine), sine), equal(sine, 0), sin(turn)),
  };
}

export function sqrtComplex({ re, im }: Parts): Parts {
  const large = where(isInf(im), Infinity, sqrt(add(mul(abs(re), 0.5), hypot(mul(re, 0.5), mul(im, 0.5)))));
  const small = where(isInf(im), large, divNoNan(abs(im), add(large, large)));
  const left = less(re, 0);
  return { re: where(left, small, large), im: copySign(where(left, large, small), im) };
}

export const sqrt: Elementwise<1> = floatFunction("sqrt", (g, y) => [div(g, add(y, y))], {
  complex: sqrtComplex,
});
export const rsqrt = floatFunction("rsqrt", (g, y) => [mul(mul(g, -0.5), mul(y, square(y)))], {
  formula: "T(1) / sqrt(a)",
  complex: (z) => reciprocalComplex(sqrtComplex(z)),
});

function expComplex({ re, im }: Parts): Parts {
  return turned(exp(re), exp(re), im);
}

export const exp: Elementwise<1> = floatFunction("exp", (g, y) => [mul(g, y)], { complex: expComplex });
export const expm1: Elementwise<1> = floatFunction("expm1", (g, _, a) => [mul(g, exp(a))], {
  complex(z) {
    const { re, im } = expComplex(z);
    const near = sub(mul(expm1(z.re), cos(z.im)), mul(square(sin(mul(z.im, 0.5))), 2));
    return { re: where(isInf(z.re), sub(re, 1), near), im };
  },
});

function logComplex({ re, im }: Parts): Parts {
  return { re: log(hypot(re, im)), im: atan2(im, re) };
}

function logarithm(name: string, logOfBase: number): Elementwise<1> {
  return floatFunction(name, (g, _, a) => [div(g, mul(a, logOfBase))], {
    complex(z) {
      const { re, im } = logComplex(z);
      return { re: div(re, logOfBase), im: div(im, logOfBase) };
    },
  });
}

export const log: Elementwise<1> = logarithm("log", 1);
export const log2 = logarithm("log2", Math.LN2);
export const log10 = logarithm("log10", Math.LN10);
export const log1p: Elementwise<1> = floatFunction("log1p", (g, _, a) => [div(g, add(a, 1))], {
  complex({ re, im }) {
    const far = logComplex({ re: add(re, 1), im });
    const near = mul(log1p(add(mul(re, add(re, 2)), square(im))), 0.5);
    return { re: where(less(hypot(re, im), 0.5), near, far.re), im: far.im };
  },
});

export const logAddExp: Elementwise<2> = elementwise("logAddExp", 2, {
  formulas: { float: "select(a > b, a, b) + log1p(exp(select(a == b, T(0), -abs(a - b))))" },
  floats: true,
  gradient: (g, _, a, b) =>
    [sub(b, a), sub(a, b)].map((lead) => div(g, add(exp(where(equal(a, b), 0, lead)), 1))),
});

function sinhComplex({ re, im }: Parts): Parts {
  return turned(sinh(re), cosh(re), im);
}

function coshComplex({ re, im }: Parts): Parts {
  return turned(cosh(re), sinh(re), im);
}

/** By the addition theorem, in which nothing overflows. */
function tanhComplex({ re, im }: Parts): Parts {
  const [along, across] = [tanh(re), tan(im)];
  const divisor = add(square(mul(along, across)), 1);
  const vanishes = logicalOr(equal(im, 0), logicalAnd(isInf(re), isNan(across)));
  return {
    re: where(logicalOr(equal(re, 0), isInf(re)), along, div(mul(along, add(square(across), 1)), divisor)),
    im: where(vanishes, copySign(0, im), div(div(across, square(cosh(re))), divisor)),
  };
}

// A large exponential is the square of its root, as it overflows before its half does.
const halved = "T x = abs(a); auto large = x > T(20); T power = select(large, T(0.5) * x, x);";

export const sinh: Elementwise<1> = floatFunction("sinh", (g, _, a) => [mul(g, cosh(a))], {
  formula: `${halved} T m = expm1(power), e = m + T(1); return copySign(select(large, T(0.5) * e * e, T(0.5) * (m + m / e)), a);`,
  complex: sinhComplex,
});
export const cosh: Elementwise<1> = floatFunction("cosh", (g, _, a) => [mul(g, sinh(a))], {
  formula: `${halved} T e = exp(power); return select(large, T(0.5) * e * e, T(0.5) * e + T(0.5) / e);`,
  complex: coshComplex,
});
export const tanh: Elementwise<1> = floatFunction("tanh", (g, y) => [mul(g, sub(1, square(y)))], {
  complex: tanhComplex,
});

export const sin: Elementwise<1> = floatFunction("sin", (g, _, a) => [mul(g, cos(a))], {
  complex: rotated(sinhComplex),
});
export const cos: Elementwise<1> = floatFunction("cos", (g, _, a) => [neg(mul(g, sin(a)))], {
  complex: ({ re, im }) => coshComplex({ re: neg(im), im: re }),
});
export const tan: Elementwise<1> = floatFunction("tan", (g, y) => [mul(g, add(square(y), 1))], {
  formula: "sin(a) / cos(a)",
  complex: rotated(tanhComplex),
});

function bellCurve(a: Value): Value {
  return mul(exp(neg(square(a))), 2 / Math.sqrt(Math.PI));
}

export const erf = floatFunction("erf", (g, _, a) => [mul(g, bellCurve(a))]);
export const erfc = floatFunction("erfc", (g, _, a) => [neg(mul(g, bellCurve(a)))]);

function powComplex(base: Parts, exponent: Parts): Parts {
  const { re, im } = expComplex(timesComplex(exponent, logComplex(base)));
  const isOne = logicalNot(logicalOr(exponent.re, exponent.im));
  const isZero = logicalAnd(logicalNot(logicalOr(base.re, base.im)), greater(exponent.re, 0));
  return { re: where(isOne, 1, where(isZero, 0, re)), im: where(logicalOr(isOne, isZero), 0, im) };
}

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
  complex: powComplex,
  gradient: (g, y, a, b) => [
    mul(g, mul(b, pow(a, where(equal(b, 0), 1, sub(b, 1))))),
    mul(g, mul(y, log(where(logicalAnd(equal(a, 0), greaterEqual(real([b]), 0)), 1, convert(a, y.dtype))))),
  ],
});
