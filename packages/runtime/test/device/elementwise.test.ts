import * as tp from "tenspool";
import { expect, test } from "vitest";
import { expectClose, numbers } from "./expectations.ts";
import { counting, indices, sample, wholeNumbers } from "./samples.ts";

const floats = [-Infinity, -100, -2.5, -1, -0.125, -0, 0, 2 ** -20, 0.5, 1, 3, 20, Infinity, NaN];

test.each([
  ["abs", Math.abs],
  ["neg", (x) => -x],
  ["floor", Math.floor],
  ["sign", Math.sign],
  ["square", (x) => x * x],
  ["sqrt", Math.sqrt],
  ["rsqrt", (x) => 1 / Math.sqrt(x)],
  ["exp", Math.exp],
  ["log", Math.log],
  ["log1p", Math.log1p],
  ["sin", Math.sin],
  ["cos", Math.cos],
  ["tanh", Math.tanh],
  ["sigmoid", (x) => 1 / (1 + Math.exp(-x))],
  ["relu", (x) => Math.max(x, 0)],
])("%s agrees with JavaScript", (name, reference) => {
  expectClose(tp.tensor(floats)[name](), floats.map(reference), 1e-6);
  expectClose(tp.tensor(floats, { dtype: "float64" })[name](), floats.map(reference), 1e-14);
});

test.each([
  ["add", (a, b) => a + b],
  ["sub", (a, b) => a - b],
  ["mul", (a, b) => a * b],
  ["div", (a, b) => a / b],
  ["maximum", Math.max],
  ["minimum", Math.min],
  ["equal", (a, b) => a === b],
  ["notEqual", (a, b) => a !== b],
  ["less", (a, b) => a < b],
  ["greaterEqual", (a, b) => a >= b],
])("%s of every pair agrees with JavaScript", (name, reference) => {
  const x = tp.tensor(floats);
  const expected = floats.map((a) => floats.map((b) => Math.fround(reference(a, b))));
  expectClose(x.reshape([-1, 1])[name](x), expected, 0);
});

test.each([1, 3, 17, 255, 1025, 4099, 70001])("every element of %i is reached, aligned or not", (count) => {
  const values = wholeNumbers(count + 1);
  const x = tp.tensor(values);
  const sums = values.slice(1).map((value, at) => value + values[at]);
  expectClose(x.slice([1]).add(x.slice([0, -1])), sums, 0);
  expectClose(
    x.add(x),
    values.map((value) => 2 * value),
    0,
  );
});

test("NaN survives relu, maximum and minimum in every lane and in the tail", () => {
  const rows = Array.from({ length: 37 }, (_, row) =>
    Array.from({ length: 37 }, (_, at) => (at === row ? NaN : 1)),
  );
  const x = tp.tensor(rows);
  for (const y of [x.relu(), x.maximum(0), tp.maximum(0, x), x.minimum(2), tp.minimum(2, x)])
    expect(y.toArray()).toEqual(rows);
});

test("a number takes the tensor's dtype, unless it has a fraction", () => {
  const bytes = tp.tensor([200], { dtype: "uint8" });
  expect(bytes.add(100).toTypedArray()).toEqual(Uint8Array.of(44));
  expect(bytes.add(0.5).toTypedArray()).toEqual(Float32Array.of(200.5));
  expect(bytes.div(400).toTypedArray()).toEqual(Float32Array.of(0.5));
  expect(tp.tensor([1], { dtype: "float64" }).mul(0.1).item()).toBe(0.1);
});

test("integers wrap, and no operand traps", () => {
  const least = -(2 ** 31);
  expect(
    indices([2 ** 31 - 1])
      .add(1)
      .item(),
  ).toBe(least);
  expect(
    indices([7, -7, 7, 7, least])
      .remainder(indices([3, 3, -3, 0, -1]))
      .toArray(),
  ).toEqual([1, 2, -2, 0, 0]);
  expect(
    indices([1, 1, 1])
      .leftShift(indices([31, 32, -1]))
      .toArray(),
  ).toEqual([least, 0, 0]);
  expect(
    indices([-8, -8, 8])
      .rightShift(indices([1, 40, 40]))
      .toArray(),
  ).toEqual([-4, -1, 0]);
  expect(
    indices([3, -1, 2, 0])
      .pow(indices([4, -3, -1, 0]))
      .toArray(),
  ).toEqual([81, -1, 0, 1]);
});

test("floats become integers by truncating and saturating", () => {
  const x = tp.tensor([-1e30, -1.9, 1.9, 300, Infinity, NaN]);
  expect(numbers(x.astype("uint8"))).toEqual([0, 0, 1, 255, 255, 0]);
  expect(x.astype("int64").toArray()).toEqual([-(2n ** 63n), -1n, 1n, 300n, 2n ** 63n - 1n, 0n]);
  expect(x.astype("bool").toArray()).toEqual(Array(6).fill(true));
});

test("where broadcasts all three operands", () => {
  const chosen = tp.where(tp.tensor([[true], [false]]), counting([3]), -1);
  expect(chosen.toArray()).toEqual([
    [0, 1, 2],
    [-1, -1, -1],
  ]);
});

test("broadcasting in the middle of a shape", () => {
  const [a, b] = [sample([3, 1, 5], 1), sample([4, 1], 2)];
  const expected = a.toArray().map(([row]) => b.toArray().map(([value]) => row.map((each) => each - value)));
  expectClose(a.sub(b), expected, 0);
});
