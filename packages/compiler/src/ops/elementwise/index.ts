export * from "./activations.ts";
export {
  abs,
  add,
  conj,
  div,
  floor,
  hypot,
  maximum,
  minimum,
  mul,
  neg,
  remainder,
  sign,
  square,
  sub,
} from "./arithmetic.ts";
export * from "./bitwise.ts";
export * from "./logic.ts";
export * from "./transcendental.ts";
