import { expect, test } from "vitest";
import { buildGraph, ops } from "../src/index.ts";
import { expand } from "../src/passes/expand.ts";
import { compiled, input, stepsOf } from "./programs.ts";

const vector = input([8]);

function opsLeft(body): string[] {
  const graph = buildGraph([vector], ([x]) => [body(x)].flat());
  return expand(graph, [vector])
    .nodes.map((node) => node.op.name)
    .filter((name) => name !== "constant");
}

test("equal subexpressions are shared, inside composites too", () => {
  expect(opsLeft((x) => ops.add(ops.exp(x), ops.exp(x)))).toEqual(["exp", "add"]);
  const both = opsLeft((x) => [ops.softmax([x], { axis: 0 }), ops.logSoftmax([x], { axis: -1 })]);
  expect(both.filter((name) => name === "exp" || name.startsWith("fold"))).toEqual([
    "foldMax",
    "exp",
    "foldSum",
  ]);
});

test("constants that differ only in the sign of zero are not shared", () => {
  expect(opsLeft((x) => [ops.mul(x, 0), ops.mul(x, -0), ops.mul(x, 0)])).toEqual(["mul", "mul"]);
});

test("only what changes no bit is simplified", () => {
  expect(opsLeft((x) => ops.div(ops.mul(1, ops.sub(x, 0)), 1))).toEqual([]);
  expect(opsLeft((x) => [ops.add(x, 0), ops.mul(x, 0), ops.sub(x, x), ops.div(x, x)])).toEqual([
    "add",
    "mul",
    "sub",
    "div",
  ]);
});

test("dead work is dropped", () => {
  expect(opsLeft((x) => [ops.exp(ops.sin(x)), ops.neg(x)].slice(1))).toEqual(["neg"]);
});

test("checks and writes are kept, in order, though nothing reads them", () => {
  const program = compiled("cpu", [input([8], "float32", "variable"), input([2], "int64")], (w, at) => {
    ops.assert([ops.less(ops.exp(w), 1)], { message: "first" });
    ops.write([w, ops.neg(w)]);
    ops.take([w, at], { axis: 0 });
  });
  expect(program.faults.map((fault) => fault.message)).toEqual(["assert: first", "take: index "]);
  expect(program.slots[0].role).toBe("variable");
  expect(stepsOf(program).map((step) => /check|neg/.exec(step.label())?.[0])).toEqual([
    "check",
    "neg",
    "check",
  ]);
});
