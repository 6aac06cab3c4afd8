import * as tp from "tenspool";
import { expect, test } from "vitest";
import { numbers } from "../../../runtime/test/device/expectations.ts";
import { indices, sample } from "../../../runtime/test/device/samples.ts";
import { expectSameAsCpu } from "./against-cpu.ts";

test.each(["int8", "int16", "float32", "float64"])(
  "%s has a right tail at any length and any start",
  (dtype) => {
    for (const length of [2, 3, 15, 16, 17, 1023, 1027, 4099]) {
      expectSameAsCpu(() =>
        [0, 1, 4].map((start) =>
          sample([length + start], 0, dtype)
            .slice([start, null])
            .add(sample([length], 1, dtype)),
        ),
      );
    }
  },
);

test("mixes words of several sizes, broadcasts and strides in one kernel", () => {
  const mixed = tp.jit((bytes, wide, row, column, turned) =>
    bytes
      .astype("float64")
      .add(wide)
      .mul(row)
      .sub(column)
      .add(turned.transpose().slice([null, null, -1])),
  );
  for (const columns of [8, 7]) {
    expectSameAsCpu(() =>
      mixed(
        sample([6, columns], 0, "int8"),
        sample([6, columns], 1, "float64"),
        sample([columns], 2),
        sample([6, 1], 3),
        sample([columns, 6], 4),
      ),
    );
  }
});

test("finds coordinates under divisors of every kind", () => {
  for (const shape of [
    [2, 3, 5, 7],
    [3, 64, 2, 65],
    [5, 127, 3, 33],
  ]) {
    expectSameAsCpu(() => sample(shape).transpose([1, 3, 0, 2]).add(1));
  }
});

test("a kernel with more strides than fit in its parameters", () => {
  const all = tp.jit((xs) => xs.reduce((total, x) => total.add(x.transpose([3, 1, 4, 0, 2]))));
  const first = () => sample([2, 3, 4, 5, 6]).transpose([3, 1, 4, 0, 2]);
  expectSameAsCpu(() =>
    all([first(), ...Array.from({ length: 110 }, (_, salt) => sample([2, 3, 4, 5, 6], salt))]),
  );
});

test("a batch updates more variables than one launch holds, of all sizes", () => {
  const sizes = Array.from({ length: 70 }, (_, position) => 2 + ((position * 397) % 1500));
  expectSameAsCpu(() => {
    const variables = sizes.map((size, salt) => tp.variable(sample([size], salt)));
    tp.jit((steps) => {
      for (const [position, variable] of variables.entries())
        variable.assignAdd(steps[position].mul(position + 2));
    })(sizes.map((size) => sample([size], 99)));
    return variables.map((variable) => variable.read());
  });
});

test.each(["float32", "float64"])("colliding %s gradients all add up", (dtype) => {
  const picks = Array.from({ length: 3000 }, (_, position) => (position * position) % 5);
  const gradient = tp.grad((table) =>
    tp
      .take(table, indices(picks), { axis: 0 })
      .mul(sample([3000, 4], 1, dtype))
      .sum(),
  );
  expectSameAsCpu(() => gradient(sample([5, 4], 0, dtype)));
});

test.each(["bool", "int16", "int64"])("a loop's gradient stacks its %s state by atomics", (dtype) => {
  const loop = (x, start) =>
    tp.whileLoop(
      ([y]) => y.sum().less(1e6),
      ([y, factor]) => [y.mul(factor.astype("float32").add(1)), factor.equal(0).astype(dtype)],
      [x, start],
      { maxIterations: 3 },
    );
  const gradient = tp.jit(tp.grad((x, start) => loop(x, start)[0].sum()));
  expectSameAsCpu(() => gradient(tp.ones([7]), sample([7], 3, "int8").astype(dtype)));
});

test("a product is rounded before it is subtracted, so softmax of scaled scores cannot overflow", () => {
  const scaled = tp.jit((x) => tp.softmax(x.mul(0.3)));
  expect(numbers(scaled(tp.tensor([1e30, 7e30, -1e30])))).toEqual([0, 1, 0]);
});
