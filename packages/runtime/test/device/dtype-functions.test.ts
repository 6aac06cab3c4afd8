import * as tp from "tenspool";
import { expect, test } from "vitest";

test("finfo and iinfo give the limits", () => {
  expect(tp.finfo("float16")).toEqual({
    bits: 16,
    eps: 2 ** -10,
    max: 65504,
    min: -65504,
    smallestNormal: 2 ** -14,
  });
  expect(tp.finfo("complex128")).toMatchObject({ bits: 64, eps: Number.EPSILON, max: Number.MAX_VALUE });
  expect(tp.iinfo(tp.zeros([], { dtype: "int8" }))).toEqual({ bits: 8, min: -128, max: 127 });
  expect(tp.iinfo("uint64").max).toBe(2n ** 64n - 1n);
  expect(() => tp.finfo("int8")).toThrow("finfo: needs a float or complex dtype, got int8.");
});

test("resultType and canCast follow promotion", () => {
  expect(tp.resultType("uint8", "int8")).toBe("int16");
  expect(tp.resultType("float16", tp.tensor(1))).toBe("float16");
  const casts = [
    ["int8", "int16"],
    ["int16", "int8"],
    ["int8", "uint64"],
  ];
  expect(casts.map(([from, to]) => tp.canCast(from, to))).toEqual([true, false, false]);
});

test("isDType takes dtypes and kinds", () => {
  const kinds = ["real floating", "integral", ["bool", "bfloat16"]];
  expect(kinds.map((kind) => tp.isDType("bfloat16", kind))).toEqual([true, false, true]);
});
