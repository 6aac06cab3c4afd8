import { type Elementwise, elementwise } from "./define.ts";

function comparison(name: string, operator: string): Elementwise<2> {
  const formula = `a ${operator} b`;
  const formulas = { bool: formula, integer: formula, float: formula };
  return elementwise(name, 2, { formulas, predicate: true, gradient: "blocked" });
}

export const equal = comparison("equal", "==");
export const notEqual = comparison("notEqual", "!=");
export const less = comparison("less", "<");
export const lessEqual = comparison("lessEqual", "<=");
export const greater = comparison("greater", ">");
export const greaterEqual = comparison("greaterEqual", ">=");

export const isNan = elementwise("isNan", 1, {
  formulas: { float: "a != a", integer: "false", bool: "false" },
  predicate: true,
  gradient: "blocked",
});

export const logicalAnd = elementwise("logicalAnd", 2, { formulas: { bool: "a & b" }, gradient: "blocked" });
export const logicalOr = elementwise("logicalOr", 2, { formulas: { bool: "a | b" }, gradient: "blocked" });
export const logicalXor = elementwise("logicalXor", 2, { formulas: { bool: "a ^ b" }, gradient: "blocked" });
export const logicalNot = elementwise("logicalNot", 1, { formulas: { bool: "a ^ 1" }, gradient: "blocked" });

export const where: Elementwise<3> = elementwise("where", 3, {
  formulas: { bool: "a ? b : c", integer: "a ? b : c", float: "a ? b : c" },
  selects: true,
  gradient: (g, _, condition) => [null, where(condition, g, 0), where(condition, 0, g)],
});
