import * as tp from "tenspool";
import { expect, test } from "vitest";
import { numbers } from "../../../runtime/test/device/expectations.ts";
import { sample } from "../../../runtime/test/device/samples.ts";
import { expectSameAsCpu } from "./against-cpu.ts";

const layouts = {
  plain: (rows, columns, dtype) => sample([rows, columns], rows, dtype),
  transposed: (rows, columns, dtype) => sample([columns, rows], rows, dtype).transpose(),
  inset: (rows, columns, dtype) => sample([rows + 1, columns + 2], rows, dtype).slice([1, null], [1, -1]),
};

test.each(["float32", "float64"])("%s products, across the edges of tiles and in every layout", (dtype) => {
  for (const [m, k, n] of [
    [1, 9, 1],
    [5, 1, 3],
    [1, 16, 64],
    [65, 33, 1],
    [70, 47, 130],
  ]) {
    for (const left of Object.values(layouts)) {
      expectSameAsCpu(() =>
        Object.values(layouts).map((right) => left(m, k, dtype).matmul(right(k, n, dtype))),
      );
    }
  }
});

test.each([
  ["one stride", () => [sample([2, 3, 5, 7]), sample([2, 3, 7, 3], 1)]],
  ["a shared left operand", () => [sample([5, 7]), sample([4, 7, 3], 1)]],
  ["two strides", () => [sample([2, 5, 3, 7]).transpose([0, 2, 1, 3]), sample([2, 1, 7, 3], 1)]],
  ["three strides", () => [sample([2, 1, 3, 5, 7]), sample([1, 4, 1, 7, 3], 1)]],
  ["a negative stride", () => [sample([4, 5, 7]).slice([null, null, -1]), sample([4, 7, 3], 1)]],
])("a batch with %s", (_, operands) => {
  expectSameAsCpu(() => tp.matmul(...operands()));
});

const epilogues = {
  bias: (c, bias) => c.add(bias),
  relu: (c) => c.relu(),
  "bias and relu": (c, bias) => bias.add(c).relu(),
  "relu and then bias": (c, bias) => c.relu().add(bias),
  "a bias per row": (c, bias) => c.add(bias.reshape([-1, 1])),
  "a bias that is subtracted": (c, bias) => c.sub(bias),
  "a misaligned bias": (c, _, longer) => c.add(longer.slice([1, null])),
  "the product added to itself": (c) => c.add(c),
  "the sum kept beside its relu": (c, bias) => [c.add(bias), c.add(bias).relu()],
  "the product kept beside its sum": (c, bias) => [c, c.add(bias)],
};

test.each(Object.entries(epilogues))("the epilogue %s", (_, epilogue) => {
  const fused = tp.jit((a, b, bias, longer) => epilogue(a.matmul(b), bias, longer));
  expectSameAsCpu(() => fused(sample([12, 5]), sample([5, 12], 1), sample([12], 2), sample([13], 3)));
  expectSameAsCpu(() => fused(sample([3, 12, 5]), sample([3, 5, 12], 1), sample([12], 2), sample([13], 3)));
});

test("a fused relu keeps a NaN", () => {
  const layer = tp.jit((x, weight, bias) => x.matmul(weight).add(bias).relu());
  const result = layer(
    tp.tensor([
      [Number.NaN, 1],
      [-1, 1],
    ]),
    tp.tensor([
      [1, 0],
      [0, 1],
    ]),
    tp.tensor([0, 1]),
  );
  expect(numbers(result)).toEqual([Number.NaN, Number.NaN, 0, 2]);
});

test("float32 keeps all 24 bits, where TF32 would keep 11", () => {
  const size = 256;
  const fine = tp.tensor(new Float32Array(size * size).fill(1 + 2 ** -22), { shape: [size, size] });
  const identity = tp.arange(size).reshape([size, 1]).equal(tp.arange(size)).astype("float32");
  expect(new Set(numbers(fine.matmul(identity)))).toEqual(new Set([1 + 2 ** -22]));
});
