export * from "./activations.ts";
export * from "./angles.ts";
export {
  abs,
  add,
  clip,
  conj,
  copySign,
  div,
  divNoNan,
  hypot,
  maximum,
  minimum,
  mul,
  neg,
  positive,
  reciprocal,
  sign,
  square,
  sub,
} from "./arithmetic.ts";
export * from "./bitwise.ts";
export * from "./inverse-functions.ts";
export * from "./logic.ts";
export * from "./rounding.ts";
export {
  cos,
  cosh,
  erf,
  erfc,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  logAddExp,
  pow,
  rsqrt,
  sin,
  sinh,
  sqrt,
  tan,
  tanh,
} from "./transcendental.ts";
