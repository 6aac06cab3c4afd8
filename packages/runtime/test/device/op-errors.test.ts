import * as tp from "tenspool";
import { expect, test } from "vitest";
import { failure } from "./expectations.ts";
import { counting, indices } from "./samples.ts";

const vector = () => counting([3]);
const matrix = () => counting([2, 3]);

test.each([
  ["gather", (at) => vector().gather(at)],
  ["scatter", (at) => vector().scatter(at, 1)],
  ["scatterAdd", (at) => vector().scatterAdd(at, 1)],
  ["indexCopy", (at) => vector().indexCopy(at, 1)],
  ["indexAdd", (at) => vector().indexAdd(at, 1)],
  ["oneHot", (at) => at.oneHot(3)],
])("%s refuses an index out of range", (op, use) => {
  for (const index of [3, -4]) {
    expect(failure(() => use(indices([0, index])))).toBe(
      `OutOfRange: ${op}: index ${index} is out of range for size 3.`,
    );
  }
});

test.each([
  ["nonzero", tp.nonzero],
  ["argwhere", tp.argwhere],
  ["maskedSelect", (x) => x.maskedSelect(x.greater(0))],
  ["unique", tp.unique],
  ["uniqueAll", tp.uniqueAll],
  ["bincount", tp.bincount],
  ["repeat", (x) => x.repeat(x)],
])("%s says that it cannot be traced", (op, use) => {
  for (const transform of [tp.jit, tp.vmap]) {
    expect(failure(() => transform(use)(indices([[1, 2]])))).toContain(
      `FailedPrecondition: ${op}: the shape of the result depends on values, so it is eager only`,
    );
  }
});

test.each([
  ["squeeze: axis 1 must have size 1, got [2, 3].", () => matrix().squeeze(1)],
  [
    "squeeze: name the axis, as any unknown size of [?, 1] could be 1.",
    () => tp.trace((x) => x.squeeze(), [{ shape: [null, 1], dtype: "float32" }]),
  ],
  [
    "unstack: the size of axis 0 must be known, got [?].",
    () => tp.trace((x) => x.unstack(), [{ shape: [null], dtype: "float32" }]),
  ],
  ["stack: shapes must be equal, got [3] and [2, 3].", () => tp.stack([vector(), matrix()])],
  ["split: an axis of size 3 has no 2 equal parts.", () => vector().split(2)],
  ["split: positions must be in order, got [2, 1] for size 3.", () => vector().split([2, 1])],
  ["splitWithSizes: the sizes must add up to 3, got [1, 1].", () => vector().splitWithSizes([1, 1])],
  [
    "pad: needs a width of 0 or more, or [before, after] for each of 2 axes, got [1, 1].",
    () => matrix().pad([1, 1]),
  ],
  ["repeat: a count must be at least 0, got -1.", () => vector().repeat(indices([2, -1, 1]))],
  ["repeat: needs one count or [3] counts, got [2].", () => vector().repeat([1, 2])],
  ["tril: needs a tensor of rank 2 or more, got [3].", () => vector().tril()],
  ["topK: k must be an integer from 0 to 3, got 4.", () => vector().topK(4)],
  [
    "gather: the indices can be longer than the tensor only on axis 1, got [2, 3] and indices [3, 1].",
    () => matrix().gather(indices([[0], [0], [0]]), { axis: 1 }),
  ],
  [
    "indexAdd: a tensor of int32 cannot hold float32. Convert it with astype().",
    () => indices([1]).indexAdd(indices([0]), 0.5),
  ],
  ["sliceUpdate: [3] does not broadcast to [2].", () => matrix().sliceUpdate([null, 0], vector())],
  [
    "maskedSelect: needs a bool mask with the sizes of the leading axes, got bool[3] for [2, 3].",
    () => matrix().maskedSelect(vector().greater(0)),
  ],
  [
    'einsum: the axes labelled "j" must have one size, got [2, 3] and [2, 3].',
    () => tp.einsum("ij,jk", matrix(), matrix()),
  ],
  ['einsum: the term "i" does not fit shape [2, 3], in "i->".', () => tp.einsum("i->", matrix())],
  ['einsum: no input has the output\'s "j", in "i->j".', () => tp.einsum("i->j", vector())],
  [
    "tensordot: axes [1] and [0] must have the same sizes, got [2, 3] and [2, 3].",
    () => matrix().tensordot(matrix(), { axes: 1 }),
  ],
  [
    'variance: there is no option "ddof". It takes axis, keepDims, correction.',
    () => vector().variance({ ddof: 1 }),
  ],
  [
    "random.categorical: each row needs a finite logit, and none that is NaN or Infinity.",
    () => tp.random.categorical(tp.full([2], -Infinity)),
  ],
])("%s", (message, action) => {
  expect(failure(action)).toBe(`InvalidArgument: ${message}`);
});
