import * as tp from "tenspool";
import { describe, expect, test } from "vitest";
import { numbers } from "./expectations.ts";
import { counting, indices } from "./samples.ts";

const runners = { eagerly: (f) => f, compiled: tp.jit, traced: (f) => tp.trace(f, []) };

describe.each(Object.keys(runners))("%s", (mode) => {
  const prepare = runners[mode];

  test("reads see the writes before them, and no later ones", () => {
    const v = tp.variable(counting([2]));
    const run = prepare(() => [v.read(), v.assignAdd(10).read(), v.slice([1]), v.assignSub(1).mul(2)]);
    const [first, second] = [run(), run()];
    expect(first.map(numbers)).toEqual([[0, 1], [10, 11], [11], [18, 20]]);
    expect(second.map(numbers)).toEqual([[9, 10], [19, 20], [20], [36, 38]]);
  });

  test("two variables swap", () => {
    const [a, b] = [tp.variable(tp.tensor([1, 2])), tp.variable(tp.tensor([3, 4]))];
    prepare(() => {
      const kept = a.read();
      a.assign(b);
      b.assign(kept);
    })();
    expect([a, b].map(numbers)).toEqual([
      [3, 4],
      [1, 2],
    ]);
  });

  test.each([
    ["transposition", (x) => x.transpose()],
    ["reversal", (x) => x.slice([null, null, -1])],
    ["first row added to each", (x) => x.add(x.slice(0))],
    ["rows less their sums", (x) => x.sub(x.sum({ axis: 1, keepDims: true }))],
    ["square", (x) => x.matmul(x)],
    ["rows in another order", (x) => x.take(indices(Array.from({ length: 70 }, (_, at) => (at + 1) % 70)))],
  ])("a variable takes its own %s", (_, change) => {
    const start = counting([70, 70], "float64");
    const v = tp.variable(start);
    prepare(() => void v.assign(change(v)))();
    expect(v.toTypedArray()).toEqual(change(start).toTypedArray());
  });
});

test("a variable shares nothing with the tensors that it was given", () => {
  const [first, second] = [tp.tensor([1, 2]), tp.tensor([3, 4])];
  const v = tp.variable(first).assignAdd(1).assign(second).assignAdd(1);
  expect([first, second, v].map(numbers)).toEqual([
    [1, 2],
    [3, 4],
    [4, 5],
  ]);
});

test("a variable made from a broadcast has room for every element", () => {
  expect(numbers(tp.variable(tp.tensor(1).broadcastTo([3])).assignAdd(counting([3])))).toEqual([1, 2, 3]);
});

test("a variable passed to a compiled function can be written, under two names at once", () => {
  const step = tp.jit((a, b) => a.assignAdd(1).add(b));
  const [v, w] = [tp.variable(tp.tensor(1)), tp.variable(tp.tensor(10))];
  expect([step(v, w), step(w, v), step(v, v)].map((x) => x.item())).toEqual([12, 13, 6]);
});

test("a snapshot passed beside its variable keeps the old value", () => {
  const v = tp.variable(counting([3]));
  const step = tp.jit((old) => void v.assignAdd(old.slice([null, null, -1])));
  const old = v.read();
  step(old);
  expect([old, v].map(numbers)).toEqual([
    [0, 1, 2],
    [2, 2, 2],
  ]);
});

test("a tape keeps the value that a variable had", () => {
  const v = tp.variable(tp.tensor(3));
  const tape = new tp.GradientTape();
  const y = tape.record(() => v.mul(v));
  v.assign(100);
  expect(tape.gradient(y, v).item()).toBe(6);
});
