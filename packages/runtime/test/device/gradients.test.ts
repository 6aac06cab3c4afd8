import * as tp from "tenspool";
import { describe, expect, test } from "vitest";
import { expectClose, failure, numbers } from "./expectations.ts";
import { counting, indices } from "./samples.ts";

const runners = {
  eagerly: (f, x) => tp.grad(f)(x),
  compiled: (f, x) => tp.jit(tp.grad(f))(x),
  "through a traced function": (f, x) => tp.grad(tp.trace(f, [{ shape: x.shape.map(() => null) }]))(x),
};

describe.each(Object.keys(runners))("%s", (mode) => {
  test.each([
    ["a weight shared by a batch", (w) => tp.ones([2, 3, 4]).matmul(w), counting([4, 5]), Array(20).fill(6)],
    ["repeated indices", (x) => x.take(indices([2, 0, 2, -1])), counting([3]), [1, 0, 3]],
    ["x^2 at 0", (x) => x.pow(tp.tensor(2)), tp.tensor([0, 3]), [0, 6]],
    ["x^0 at 0", (x) => x.pow(0), tp.tensor([0, 3]), [0, 0]],
    ["0^y at 2", (y) => tp.pow(0, y), tp.tensor([2]), [0]],
    ["a broadcast", (x) => x.mul(counting([2, 3])), tp.tensor([[1], [1]]), [3, 12]],
    ["a stepped slice", (x) => x.slice([null, null, -2]).square(), counting([4]), [0, 2, 0, 6]],
    ["tied maxima", (x) => x.max(), tp.tensor([1, 5, 5]), [0, 0.5, 0.5]],
    ["a product with a zero", (x) => x.prod(), tp.tensor([2, 0, 3]), [0, 6, 0]],
    ["relu at 0", (x) => x.relu(), tp.tensor([-1, 0, 1]), [0, 0, 1]],
    ["stopGradient", (x) => x.mul(x.stopGradient()), tp.tensor([3]), [3]],
    ["a conversion", (x) => x.astype("float64").square(), tp.tensor([3]), [6]],
  ])("the gradient of %s", (_, f, x, expected) => {
    const gradient = runners[mode]((input) => f(input).sum(), x);
    expect([gradient.dtype, gradient.shape]).toEqual([x.dtype, x.shape]);
    expectClose(gradient, expected, 0);
  });
});

test("higher orders", () => {
  const third = tp.grad(tp.grad(tp.grad((x) => x.sin().mul(x))));
  const expected = -3 * Math.sin(0.5) - 0.5 * Math.cos(0.5);
  expectClose(third(tp.tensor(0.5)), expected);
  expectClose(tp.jit(third)(tp.tensor(0.5)), expected);
});

test("a higher order needs nothing that a lower one has let go of", () => {
  const third = tp.grad(tp.grad(tp.grad((x) => x.abs().pow(3))));
  expect(third(tp.tensor(-2)).item()).toBe(-6);
});

test("an inner gradient does not confuse its variable with the outer one", () => {
  const outer = tp.grad((x) => x.mul(tp.grad((y) => x.add(y))(x)));
  expect(outer(tp.tensor(5)).item()).toBe(1);
});

test("valueAndGrad mirrors a nested argument, with null where there is no path", () => {
  const both = tp.valueAndGrad(({ a, rest: [b] }) => a.mul(b));
  for (const run of [both, tp.jit(both)]) {
    const { value, gradient } = run({ a: tp.tensor(2), rest: [tp.tensor(3), tp.tensor(4)] });
    expect([value.item(), gradient.a.item(), gradient.rest[0].item(), gradient.rest[1]]).toEqual([
      6,
      3,
      2,
      null,
    ]);
  }
});

test("a tape watches trainable variables, and the tensors that it is told to", () => {
  const [watched, unwatched] = [tp.tensor(2), tp.tensor(3)];
  const trainable = tp.variable(tp.tensor(5));
  const state = tp.variable(tp.tensor(7), { trainable: false });
  const tape = new tp.GradientTape();
  tape.watch(watched);
  const y = tape.record(() => watched.mul(unwatched).mul(trainable).mul(state));
  const gradients = tape.gradient(y, [watched, unwatched, trainable, state]);
  expect(gradients.map((gradient) => gradient?.item() ?? null)).toEqual([105, null, 42, null]);
  expect(failure(() => tape.gradient(y, watched))).toBe(
    "FailedPrecondition: The tape has been used up. To call gradient() again, make it with { persistent: true }.",
  );
});

test("a persistent tape takes output gradients, several targets and intermediate sources", () => {
  const x = tp.variable(tp.tensor([1, 2]));
  const tape = new tp.GradientTape({ persistent: true });
  const y = tape.record(() => x.square());
  const z = tape.record(() => y.mul(3));
  const weights = tp.tensor([1, 10]);
  expect(numbers(tape.gradient(y, x, { outputGradients: weights }))).toEqual([2, 40]);
  expect(numbers(weights)).toEqual([1, 10]);
  expect(tape.gradient([y, z], [x, y]).map(numbers)).toEqual([
    [8, 16],
    [4, 4],
  ]);
});

test("a tape sees into a compiled function, and across devices", () => {
  const cube = tp.jit((x) => x.mul(x).mul(x));
  cube(tp.tensor(1));
  const gradient = tp.grad((x) => cube(x).to("cpu").mul(2))(tp.tensor(2));
  expect([gradient.device, gradient.item()]).toEqual([tp.defaultDevice(), 24]);
});

test("disposing of a value does not take it from the tape", () => {
  const gradient = tp.grad((x) => {
    const y = x.square();
    const z = y.square();
    y.dispose();
    return z;
  })(tp.tensor(2));
  expect(gradient.item()).toBe(32);
});

test("checkGradients says when a result is too coarse to check", () => {
  const scaled = (x) => x.mul(tp.tensor([1.1, 2.2])).tanh();
  expect(failure(() => tp.checkGradients(scaled, [tp.tensor(0.3)]))).toMatch(
    / A float32 result is too coarse for differences: keep the work in float64\.$/,
  );
});
