import * as tp from "tenspool";
import { expect, test } from "vitest";

test.each([
  [
    "float16",
    [1 + 2 ** -11, 1 + 3 * 2 ** -11, 65519, 65520, 2 ** -25, 1.5 * 2 ** -24, -0, NaN],
    [1, 1 + 2 ** -9, 65504, Infinity, 0, 2 ** -23, -0, NaN],
  ],
  [
    "bfloat16",
    [1 + 2 ** -8, 1 + 3 * 2 ** -8, 3.4e38, 2 ** -133, -0, NaN],
    [1, 1 + 2 ** -6, Infinity, 2 ** -133, -0, NaN],
  ],
])("%s rounds to the nearest, ties to even, in tensors and in scalars", (dtype, given, rounded) => {
  expect(tp.tensor(given, { dtype }).toArray()).toEqual(rounded);
  expect(given.map((value) => tp.full([], value, { dtype }).item())).toEqual(rounded);
});

test("halves accumulate in float32, and do not round a scalar first", () => {
  const ones = tp.ones([4096], { dtype: "bfloat16" });
  expect(
    [ones.sum(), ones.matmul(ones), ones.cumsum().slice(-1)].map((each) => [each.dtype, each.item()]),
  ).toEqual(new Array(3).fill(["bfloat16", 4096]));
  expect(
    tp
      .tensor([2 ** -10], { dtype: "float16" })
      .mul(65536)
      .toArray(),
  ).toEqual([64]);
});

test("complex numbers", () => {
  const z = tp.tensor([
    { re: 3, im: 4 },
    { re: 0, im: -2 },
  ]);
  expect(z.dtype).toBe("complex64");
  expect(z.mul(z.conj()).add(1).real().toArray()).toEqual([26, 5]);
  expect(z.abs().toArray()).toEqual([5, 2]);
  expect(z.slice([null, null, -1]).div(z.slice(1)).toArray()).toEqual([
    { re: 1, im: 0 },
    { re: -2, im: 1.5 },
  ]);
  expect([z.prod().toArray(), z.matmul(z).toArray()]).toEqual([
    { re: 8, im: -6 },
    { re: -11, im: 24 },
  ]);
  expect(String(tp.variable(z).assignAdd(z))).toMatch(/\[6\+8i, 0-4i\]$/);
  expect(() => z.max()).toThrow("InvalidArgument: max: complex64 has no order.");
  expect(() => tp.conj(tp.tensor(true))).toThrow("conj: bool is not supported");
  tp.checkGradients(
    (a, x) => [a.mul(x).div(a.conj().add(1)).sign(), a.matmul(a).abs(), a.prod().imag()],
    [z, tp.tensor([0.5, 2])],
  );
});

test("sorting is stable, with NaN last and the zeros equal", () => {
  const x = tp.tensor([2, NaN, 0, -Infinity, 2, -0]);
  expect(x.argsort().toArray().map(Number)).toEqual([3, 2, 5, 0, 4, 1]);
  expect(x.argsort({ descending: true }).toArray().map(Number)).toEqual([1, 0, 4, 2, 5, 3]);
  const long = Array.from(
    { length: 300 },
    (_, each) => BigInt((each * 7919) % 301) * -(2n ** 50n) + 2n ** 57n,
  );
  expect(tp.tensor(long).sort().toArray()).toEqual(long.toSorted((a, b) => (a < b ? -1 : 1)));
});
