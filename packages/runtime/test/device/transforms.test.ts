import * as tp from "tenspool";
import { describe, expect, test } from "vitest";

const ramp = (shape) =>
  tp
    .arange(
      shape.reduce((a, b) => a * b, 1),
      { dtype: "float64" },
    )
    .mul(0.37)
    .sin()
    .reshape(shape);

describe("vmap", () => {
  const weight = ramp([4, 3]);
  const labels = tp.tensor([2n, 0n]);
  const functions = {
    broadcasting: (x) => x.add(x.sum({ axis: 0 })).mul(x.max()),
    views: (x) => tp.concat([x.transpose().reshape([2, 3]).slice(null, [null, null, -2]), x], { axis: -1 }),
    products: (x) => tp.nn.linear(x, weight).matmul(weight).matmul(x.transpose()),
    indexing: (x) => x.take(labels, { axis: 1 }).add(x.argmax({ axis: 1 })),
    sorting: (x) => x.sort({ axis: 0 }).cumsum(),
    gradient: tp.grad((x) => tp.nn.crossEntropy(x.mul(x.take(labels, { axis: 1 }).sum()), labels)),
    constant: () => weight,
  };

  test.each(Object.entries(functions))("%s agrees with a loop", (_, f) => {
    const batch = ramp([5, 2, 3]);
    const expected = [0, 1, 2, 3, 4].flatMap((example) => [...f(batch.slice(example)).toTypedArray()]);
    for (const mapped of [tp.vmap(f), tp.jit(tp.vmap(f))]) {
      expect([...mapped(batch).toTypedArray()]).toEqual(expected.map((value) => expect.closeTo(value, 12)));
    }
  });

  test("nests, takes other axes, and is differentiable", () => {
    const outer = tp.vmap(tp.vmap(tp.mul, { inAxes: [null, 0] }), { inAxes: [0, null], outAxis: 1 });
    expect(outer(tp.tensor([1, 2]), tp.tensor([3, 4, 5])).toArray()).toEqual([
      [3, 6],
      [4, 8],
      [5, 10],
    ]);
    tp.checkGradients(
      (x, w) => tp.vmap((row) => row.matmul(w).softmax(), { inAxes: 1 })(x),
      [ramp([3, 2]), ramp([3, 2])],
    );
  });

  test("draws for each example, and refuses writes", () => {
    const noise = tp.vmap((x) => x.add(tp.random.uniform([2])))(tp.zeros([4]));
    expect(new Set(noise.toTypedArray()).size).toBe(8);
    const total = tp.variable(tp.tensor(0));
    expect(() => tp.vmap((x) => total.assignAdd(x))(tp.ones([3]))).toThrow(
      "vmap: the function writes a variable",
    );
    expect(total.item()).toBe(0);
  });
});

describe("customGradient", () => {
  const softplus = tp.customGradient((x) => ({
    value: x.exp().log1p(),
    gradient: (g) => g.mul(x.sigmoid()),
  }));
  const traced = tp.trace(softplus, [{ shape: [] }]);

  test.each([
    ["eager", tp.grad(softplus)],
    ["jit", tp.jit(tp.grad(softplus))],
    ["trace", tp.grad(traced)],
    [
      "vmap",
      tp.grad((x) =>
        tp
          .vmap(softplus)(x.reshape([1]))
          .sum(),
      ),
    ],
  ])("%s uses it, at two orders", (_, gradient) => {
    expect(gradient(tp.tensor(200)).item()).toBe(1);
    expect(tp.grad(gradient)(tp.tensor(0)).item()).toBe(0.25);
  });

  test("refuses to lose the gradient of a captured variable", () => {
    const w = tp.variable(tp.tensor(2));
    const scale = tp.customGradient((x) => ({ value: x.mul(w), gradient: (g) => g }));
    expect(() => new tp.GradientTape().record(() => scale(tp.tensor(1)))).toThrow(
      "is not one of its arguments",
    );
  });

  test("checkGradients catches one that is right only in sum", () => {
    const wrong = tp.customGradient((x) => ({ value: x.slice([null, null, -1]), gradient: (g) => g }));
    expect(() => tp.checkGradients(wrong, [tp.ones([4])])).toThrow(
      /^FailedPrecondition: checkGradients: at input 0, element \d/,
    );
  });
});

describe("unknown sizes", () => {
  test("sizeOf serves reshape, slice, creation and random numbers", () => {
    const f = tp.trace(
      (x, table) => {
        const rows = tp.sizeOf(x, 0);
        const steps = tp.arange(rows).reshape([rows, 1]);
        return x
          .add(table.slice([0, rows]))
          .add(steps)
          .mul(tp.ones([rows, 2]))
          .add(tp.random.uniform([rows, 1]).floor());
      },
      [{ shape: [null, 2] }, { shape: [3, 2] }],
    );
    expect(f.outputs).toEqual([{ dtype: "float32", shape: [null, 2] }]);
    const table = tp.full([3, 2], 10);
    expect(f(tp.ones([2, 2]), table).toArray()).toEqual([
      [11, 11],
      [12, 12],
    ]);
    expect(
      tp
        .grad((t) => f(tp.ones([1, 2]), t).sum())(table)
        .toArray(),
    ).toEqual([
      [1, 1],
      [0, 0],
      [0, 0],
    ]);
  });

  test("unknown rank, and nested arguments", () => {
    const f = tp.trace(
      ({ x, scales: [scale] }) => [x.mul(scale), x.sum()],
      [{ x: { shape: null }, scales: [{ shape: [] }] }],
    );
    expect(f.outputs.map((output) => output.shape)).toEqual([null, []]);
    expect(f({ scales: [tp.tensor(2)], x: tp.ones([1, 2]) }).map((each) => each.toArray())).toEqual([
      [[2, 2]],
      2,
    ]);
    expect(() => f({ x: tp.ones([1]), scales: [tp.ones([1])] })).toThrow(
      "argument 0.scales.0 must be float32[]",
    );
  });
});
