import { once } from "node:events";
import * as tp from "tenspool";
import { expect, test, vi } from "vitest";
import { failure, numbers } from "./expectations.ts";
import { counting } from "./samples.ts";

test("jit traces once per signature", () => {
  const body = vi.fn((x, factor) => x.mul(factor));
  const scale = tp.jit(body);
  expect(numbers(scale(counting([2, 2]), 2))).toEqual([0, 2, 4, 6]);
  expect(numbers(scale(counting([2, 2]).transpose(), 2))).toEqual([0, 4, 2, 6]);
  expect(body).toHaveBeenCalledTimes(1);
  expect(numbers(scale(counting([2, 2]), 3))).toEqual([0, 3, 6, 9]);
  expect(numbers(scale(counting([3]), 2))).toEqual([0, 2, 4]);
  expect(scale(counting([3], "int32"), 2).dtype).toBe("int32");
  expect(body).toHaveBeenCalledTimes(4);
});

test("a result is unchanged by later calls", () => {
  const f = tp.jit((x) => x.add(1).matmul(x.add(2)).mul(2));
  const results = [0, 1, 2, 3, 4].map((value) => f(tp.tensor([[value]])));
  expect(results.map((result) => result.item())).toEqual([4, 12, 24, 40, 60]);
});

test("a function takes and gives nested data, its input, a constant and one value twice", () => {
  const f = tp.jit(({ pair: [a, b] }) => {
    const sum = a.add(b);
    return { list: [a, sum, sum, sum.slice(1), tp.ones([1])], label: "kept" };
  });
  const { list, label } = f({ pair: [tp.tensor([1, 2]), tp.tensor([10, 20])] });
  list[1].dispose();
  expect([label, ...list.toSpliced(1, 1).map(numbers)]).toEqual(["kept", [1, 2], [11, 22], [22], [1]]);
});

test("compiled and traced functions call each other", () => {
  const counter = tp.variable(tp.tensor(0));
  const inner = tp.trace((x) => x.mul(counter.assignAdd(1)), [{ shape: [null] }]);
  const outer = tp.jit((x) => inner(tp.jit(inner)(x)));
  expect([outer(tp.tensor([1])), outer(tp.tensor([1])), counter].map(numbers)).toEqual([[2], [12], [4]]);
});

test("simplifying keeps NaN, infinity and the sign of zero", () => {
  const f = tp.jit((x) => [x.mul(0), x.sub(x), x.add(0), x.sub(0).mul(1).div(1)]);
  expect(f(tp.tensor([NaN, Infinity, -0])).map(numbers)).toEqual([
    [NaN, NaN, -0],
    [NaN, NaN, 0],
    [NaN, Infinity, 0],
    [NaN, Infinity, -0],
  ]);
});

test("trace infers shapes, and serves every size", () => {
  const w = counting([2, 4]);
  const f = tp.trace((x) => x.matmul(w), [{ shape: [null, 2], dtype: "float32" }]);
  expect(f.outputs).toEqual([{ dtype: "float32", shape: [null, 4] }]);
  expect(f(tp.tensor([[1, 1]])).toArray()).toEqual([[4, 6, 8, 10]]);
  expect(f(tp.zeros([0, 2])).shape).toEqual([0, 4]);
  const on = `on ${tp.defaultDevice()}`;
  expect(failure(() => f(tp.zeros([1, 3])))).toBe(
    `InvalidArgument: call: argument 0 must be float32[?, 2] ${on}, got float32[1, 3] ${on}.`,
  );
});

test("trace takes an unknown rank", () => {
  const f = tp.trace((x) => x.mean({ axis: -1 }), [{ shape: null }]);
  expect(f.outputs[0].shape).toBe(null);
  expect([f(counting([3])).toArray(), f(counting([2, 3])).toArray()]).toEqual([1, [1, 4]]);
});

test("a traced value can be neither read nor leaked", () => {
  expect(failure(() => tp.jit((x) => x.item())(tp.tensor(1)))).toBe(
    "FailedPrecondition: item: float32[] has no value while it is traced. Return the tensor and read it after the call, or choose between values with tp.where.",
  );
  const leaked = [];
  tp.jit((x) => leaked.push(x))(tp.tensor(1));
  for (const use of [(x) => x.add(1), (x) => x.item(), tp.jit((x) => x), (x) => tp.jit(() => x.neg())()]) {
    expect(failure(() => use(leaked[0]))).toBe(
      "FailedPrecondition: A traced tensor was used outside its trace, where it has no value. Return it from the function, or assign it to a variable.",
    );
  }
});

test("a callback's error passes through unchanged, and ends the trace", () => {
  const error = new RangeError("mine");
  const throwing = () => {
    throw error;
  };
  for (const wrap of [tp.jit, tp.grad]) expect(() => wrap(throwing)(tp.tensor(1))).toThrow(error);
  expect(tp.tensor(1).add(1).item()).toBe(2);
});

test("jit warns of a function that keeps compiling", async () => {
  const warned = once(process, "warning");
  const restless = tp.jit(function restless(x, _step) {
    return x;
  });
  for (let step = 0; step < 16; step++) restless(tp.tensor(1), step);
  expect((await warned)[0].message).toMatch(
    /^jit has compiled restless\d* 16 times\. Pass numbers that change/,
  );
});
