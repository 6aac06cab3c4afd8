import { type ComplexRule, type Elementwise, elementwise } from "./define.ts";

function comparison(name: string, operator: string, complex?: ComplexRule): Elementwise<2> {
  const formula = `a ${operator} b`;
  const formulas = { bool: formula, integer: formula, float: formula };
  return elementwise(name, 2, { formulas, complex, predicate: true, gradient: "blocked" });
}

export const equal: Elementwise<2> = comparison("equal", "==", (a, b) =>
  logicalAnd(equal(a.re, b.re), equal(a.im, b.im)),
);
export const notEqual: Elementwise<2> = comparison("notEqual", "!=", (a, b) =>
  logicalOr(notEqual(a.re, b.re), notEqual(a.im, b.im)),
);
export const less = comparison("less", "<");
export const lessEqual = comparison("lessEqual", "<=");
export const greater = comparison("greater", ">");
export const greaterEqual = comparison("greaterEqual", ">=");

export const isNan: Elementwise<1> = elementwise("isNan", 1, {
  complex: ({ re, im }) => logicalOr(isNan(re), isNan(im)),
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
  complex: ({ re: condition }, a, b) => ({
    re: where(condition, a.re, b.re),
    im: where(condition, a.im, b.im),
  }),
  gradient: (g, _, condition) => [null, where(condition, g, 0), where(condition, 0, g)],
});
