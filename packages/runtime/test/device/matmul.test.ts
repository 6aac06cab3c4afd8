import * as tp from "tenspool";
import { expect, test } from "vitest";
import { expectClose } from "./expectations.ts";
import { counting, sample } from "./samples.ts";

function product(a, b) {
  return a.map((row) =>
    b[0].map((_, column) => row.reduce((sum, value, k) => sum + value * b[k][column], 0)),
  );
}

const layouts = {
  plain: (rows, columns) => sample([rows, columns], 1),
  transposed: (rows, columns) => sample([columns, rows], 2).transpose(),
  padded: (rows, columns) => sample([rows + 1, columns + 3], 3).slice([1], [1, -2]),
  stepped: (rows, columns) => sample([rows, 2 * columns], 4).slice([null, null, -1], [null, null, 2]),
  broadcast: (rows, columns) => sample([columns], 5).broadcastTo([rows, columns]),
};

test.each(Object.keys(layouts))("a %s left operand meets every right one", (name) => {
  for (const right of Object.values(layouts)) {
    const [a, b] = [layouts[name](5, 7), right(7, 3)];
    expectClose(a.matmul(b), product(a.toArray(), b.toArray()), 0);
  }
});

test.each([
  [1, 1, 1, "float32"],
  [1, 300, 1, "float32"],
  [70, 1, 33, "float32"],
  [1, 65, 129, "float32"],
  [131, 67, 133, "float32"],
  [17, 19, 23, "float64"],
  [17, 19, 23, "int32"],
])("[%i, k = %i] times [k, %i] in %s", (m, k, n, dtype) => {
  const [a, b] = [sample([m, k], 1, dtype), sample([k, n], 2, dtype)];
  expect(a.matmul(b).dtype).toBe(dtype);
  expectClose(a.matmul(b), product(a.toArray(), b.toArray()), 0);
});

test("a vector is a row on the left and a column on the right", () => {
  const [matrix, vector] = [counting([2, 2]), tp.tensor([1, 10])];
  expect(vector.matmul(matrix).toArray()).toEqual([20, 31]);
  expect(matrix.matmul(vector).toArray()).toEqual([10, 32]);
  expect(vector.matmul(vector).toArray()).toBe(101);
});

test("batch axes broadcast", () => {
  const [a, b] = [sample([2, 1, 4, 5], 1), sample([3, 5, 6], 2)];
  const expected = a.toArray().map(([left]) => b.toArray().map((right) => product(left, right)));
  expect(a.matmul(b).shape).toEqual([2, 3, 4, 6]);
  expectClose(a.matmul(b), expected, 0);
});

test("float32 means float32", () => {
  const fine = tp.tensor(Array(64 * 64).fill(1 + 2 ** -16), { shape: [64, 64] });
  expectClose(fine.matmul(tp.ones([64, 64])), Array(64 * 64).fill(64 + 2 ** -10), 0);
});

test("work fused after a product sees each element once", () => {
  const [x, w, bias] = [sample([37, 19], 1), sample([70, 19], 2), sample([70], 3)];
  const layer = tp.jit((input) => {
    const z = tp.nn.linear(input, w, bias);
    return [z, z.relu()];
  });
  const shifts = bias.toArray();
  const z = product(x.toArray(), w.transpose().toArray()).flatMap((row) =>
    row.map((sum, at) => sum + shifts[at]),
  );
  expectClose(layer(x)[0], z, 0);
  expectClose(
    layer(x)[1],
    z.map((value) => Math.max(value, 0)),
    0,
  );
});

test("work fused after a product of one element waits for it", () => {
  const x = tp.tensor([1, 2, 3]);
  expect(
    tp
      .jit(() => x.matmul(x).add(1))()
      .item(),
  ).toBe(15);
  expect(tp.nn.linear(x, x.reshape([1, 3]), tp.tensor([1])).toArray()).toEqual([15]);
});
