import { isComplex } from "../../types/dtype.ts";
import { interleave, partsOf } from "../complex.ts";
import { divNoNan, hypot, mul, neg } from "./arithmetic.ts";
import { type Elementwise, elementwise } from "./define.ts";

export const atan2: Elementwise<2> = elementwise("atan2", 2, {
  formulas: { float: "atan2(a, b)" },
  floats: true,
  gradient(g, _, y, x) {
    const length = hypot(y, x);
    const scaled = divNoNan(g, length);
    return [mul(scaled, divNoNan(x, length)), neg(mul(scaled, divNoNan(y, length)))];
  },
});

export const angle: Elementwise<1> = elementwise("angle", 1, {
  formulas: { float: `select(a < T(0), T(${Math.PI}), select(isNan(a), a, T(0)))` },
  complex: ({ re, im }) => atan2(im, re),
  floats: true,
  measures: true,
  gradient(g, _, conjugate) {
    if (!isComplex(conjugate.dtype)) return [null];
    const { re, im } = partsOf(divNoNan(g, conjugate));
    return [interleave([neg(im), re])];
  },
});
