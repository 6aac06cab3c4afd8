import * as tp from "tenspool";
import { describe, expect, test } from "vitest";

const scalar = { shape: [] };
const double = (values) => tp.tensor(values, { dtype: "float64" });

describe("cond", () => {
  const pick = (x) =>
    tp.cond(
      x.sum().greater(0),
      () => ({ y: x.mul(x), sign: tp.tensor(1) }),
      () => ({ y: x.neg(), sign: tp.tensor(-1) }),
    );

  test.each([
    ["eager", pick],
    ["jit", tp.jit(pick)],
    ["trace", tp.trace(pick, [{ shape: [null] }])],
  ])("%s follows the values, and so does its gradient", (_, f) => {
    expect(f(tp.tensor([1, 2])).y.toArray()).toEqual([1, 4]);
    expect(f(tp.tensor([1, -2])).y.toArray()).toEqual([-1, 2]);
    expect(f(tp.tensor([1, -2])).sign.item()).toBe(-1);
    const gradient = tp.grad((x) => f(x).y.sum());
    for (const each of [gradient, tp.jit(gradient)]) {
      expect(each(tp.tensor([1, 2])).toArray()).toEqual([2, 4]);
      expect(each(tp.tensor([1, -2])).toArray()).toEqual([-1, -1]);
    }
  });

  test("the other branch writes nothing, checks nothing and spoils no gradient", () => {
    const count = tp.variable(tp.tensor(0));
    const f = tp.jit((x) =>
      tp.cond(
        x.greater(0),
        () => {
          tp.assert(x.greater(0), "not positive");
          count.assignAdd(1);
          return x.sqrt();
        },
        () => x.mul(3),
      ),
    );
    expect([f(tp.tensor(4)).item(), f(tp.tensor(-4)).item(), count.item()]).toEqual([2, -12, 1]);
    expect(tp.jit(tp.grad(f))(tp.tensor(-4)).item()).toBe(3);
  });

  test("a source that no branch connects gets null", () => {
    const f = (x, y) =>
      tp.cond(
        y.greater(0),
        () => x.mul(y.stopGradient()),
        () => x,
      );
    for (const each of [f, tp.trace(f, [scalar, scalar])]) {
      const gradients = tp.grad(([x, y]) => each(x, y))([tp.tensor(2), tp.tensor(3)]);
      expect(gradients.map((gradient) => gradient?.item() ?? null)).toEqual([3, null]);
    }
  });

  test("branches must agree", () => {
    const f = tp.jit((x) =>
      tp.cond(
        x.sum().greater(0),
        () => x,
        () => x.sum(),
      ),
    );
    expect(() => f(tp.ones([2]))).toThrow(
      "InvalidArgument: cond: both branches must give the same dtypes and shapes, got (float32[2]) and (float32[]).",
    );
    expect(() =>
      tp.cond(
        tp.ones([]),
        () => 1,
        () => 2,
      ),
    ).toThrow("the condition must be a bool of rank 0, got float32[]");
  });
});

describe("whileLoop", () => {
  const collatz = (start) =>
    tp.whileLoop(
      ({ n }) => n.notEqual(1),
      ({ n, steps }) => ({
        n: tp.cond(
          n.remainder(2).equal(0),
          () => n.rightShift(1),
          () => n.mul(3).add(1),
        ),
        steps: steps.add(1),
      }),
      { n: start, steps: tp.zerosLike(start) },
    ).steps;

  test("one program serves every number of iterations", () => {
    for (const f of [collatz, tp.jit(collatz)]) {
      expect([1n, 6n, 7n].map((n) => f(tp.tensor(n)).item())).toEqual([0, 8, 16]);
    }
    expect(
      tp
        .vmap(collatz)(tp.tensor([1n, 6n, 7n]))
        .toArray(),
    ).toEqual([0n, 8n, 16n]);
  });

  test("state can be swapped, and variables written", () => {
    const total = tp.variable(tp.tensor(0));
    const fibonacci = tp.jit((limit) =>
      tp.whileLoop(
        ([a]) => a.less(limit),
        ([a, b]) => {
          total.assignAdd(a);
          return [b, a.add(b)];
        },
        [tp.tensor(1), tp.tensor(1)],
      ),
    );
    expect(fibonacci(tp.tensor(10)).map((each) => each.item())).toEqual([13, 21]);
    expect(total.item()).toBe(20);
  });

  const grow = (x, rate, options) =>
    tp.whileLoop(
      (y) => y.sum().less(9),
      (y) => y.mul(rate).add(y.sin()),
      x,
      options,
    );

  test("has gradients of the first and second order, given maxIterations", () => {
    const specs = [
      { shape: [2], dtype: "float64" },
      { shape: [], dtype: "float64" },
    ];
    const traced = tp.trace((x, rate) => grow(x, rate, { maxIterations: 20 }), specs);
    const inputs = [double([0.5, 0.7]), double(1.5)];
    tp.checkGradients(traced, inputs);
    tp.checkGradients(
      tp.grad((x, rate) => traced(x, rate).square().sum()),
      inputs,
    );
    expect(() => tp.grad(tp.trace((x) => grow(x, 2), [scalar]))(tp.tensor(1))).toThrow(
      "Unimplemented: whileLoop: a traced loop has a gradient only if it is given maxIterations.",
    );
  });

  test("maxIterations stops it, and so does a failed check", () => {
    const doubling = (x) =>
      tp.whileLoop(
        (y) => y.greater(0),
        (y) => y.mul(2),
        x,
        { maxIterations: 3 },
      );
    expect([doubling, tp.jit(doubling)].map((f) => f(tp.tensor(1)).item())).toEqual([8, 8]);
    const endless = tp.jit((x) =>
      tp.whileLoop(
        (y) => y.equal(y),
        (y) => {
          tp.assert(y.less(5), "too far");
          return y.add(1);
        },
        x,
      ),
    );
    expect(() => endless(tp.tensor(0)).item()).toThrow("InvalidArgument: assert: too far");
  });
});
