export * from "./activations.ts";
export * from "./arithmetic.ts";
export * from "./bitwise.ts";
export * from "./logic.ts";
export * from "./transcendental.ts";
