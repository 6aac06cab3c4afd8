import * as tp from "tenspool";
import { expect, test } from "vitest";
import { expectClose, failure, numbers } from "./expectations.ts";
import { indices, sample } from "./samples.ts";

function classifier() {
  tp.random.seed(1);
  const model = new tp.nn.Sequential([new tp.nn.Linear(2, 16), tp.relu, new tp.nn.Linear(16, 2)]);
  const optimizer = new tp.optim.AdamW(model.parameters(), { learningRate: 0.05 });
  const step = (x, y) => optimizer.minimize(() => tp.nn.crossEntropy(model.forward(x), y));
  return { model, optimizer, step, weights: () => model.parameters().map(numbers) };
}

const corners = tp.tensor([
  [-1, -1],
  [-1, 1],
  [1, -1],
  [1, 1],
]);
const parity = indices([0, 1, 1, 0]);

test.each(["Adam", "AdamW"])("%s follows its published update", (name) => {
  const [rate, decay, start] = [0.1, 0.2, [1, -2, 0.5]];
  const w = tp.variable(tp.tensor(start));
  const optimizer = new tp.optim[name]([w], { learningRate: rate, weightDecay: decay });
  for (let step = 0; step < 4; step++) optimizer.minimize(() => w.sin().sum());
  const descend = (initial) => {
    let [value, mean, variance] = [initial, 0, 0];
    for (let time = 1; time <= 4; time++) {
      const gradient = Math.cos(value) + (name === "Adam" ? decay * value : 0);
      mean = 0.9 * mean + 0.1 * gradient;
      variance = 0.999 * variance + 0.001 * gradient ** 2;
      if (name === "AdamW") value *= 1 - rate * decay;
      value -= (rate * mean) / (1 - 0.9 ** time) / (Math.sqrt(variance / (1 - 0.999 ** time)) + 1e-8);
    }
    return value;
  };
  expectClose(w, start.map(descend));
});

test("a compiled step takes the same path as an eager one", () => {
  const [eager, compiled] = [classifier(), classifier()];
  const fast = tp.jit(compiled.step);
  for (let step = 0; step < 5; step++) expectClose(fast(corners, parity), eager.step(corners, parity), 1e-4);
  for (const [at, parameter] of compiled.model.parameters().entries())
    expectClose(parameter, eager.weights()[at], 1e-4);
});

test("a small network learns parity", () => {
  const { model, step } = classifier();
  const fast = tp.jit(step);
  const losses = Array.from({ length: 40 }, () => fast(corners, parity));
  expect(losses[0].item()).toBeGreaterThan(0.5);
  expect(losses[39].item()).toBeLessThan(0.01);
  expect(numbers(model.forward(corners).argmax({ axis: 1 }))).toEqual([0, 1, 1, 0]);
});

test("a compiled step sees a new learning rate", () => {
  const { optimizer, step, weights } = classifier();
  const fast = tp.jit(step);
  for (let call = 0; call < 3; call++) fast(corners, parity);
  const before = weights();
  optimizer.learningRate = 0;
  fast(corners, parity);
  expect(weights()).toEqual(before);
  optimizer.learningRate = 0.1;
  fast(corners, parity);
  expect(weights()).not.toEqual(before);
});

test("a compiled step sees a layer freeze", () => {
  const { model, step, weights } = classifier();
  const fast = tp.jit(step);
  fast(corners, parity);
  const before = weights();
  model.layers[0].freeze();
  fast(corners, parity);
  expect(weights().map((values, at) => String(values) === String(before[at]))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("a compiled model sees eval()", () => {
  class Noisy extends tp.nn.Module {
    forward(x) {
      return this.training ? x.mul(tp.random.uniform(x.shape).less(0.5)) : x;
    }
  }
  const model = new tp.nn.Sequential([new Noisy()]);
  const forward = tp.jit((x) => model.forward(x));
  const ones = tp.tensor(Array(64).fill(1));
  expect(numbers(forward(ones))).not.toEqual(numbers(forward(ones)));
  model.eval();
  expect(numbers(forward(ones))).toEqual(numbers(ones));
});

test.each([
  ["an eager", (step) => step],
  ["a compiled", tp.jit],
])("a bad label in %s step is an error, and training goes on as if it had not come", (_, prepare) => {
  const [spoilt, clean] = [classifier(), classifier()];
  const [step, cleanStep] = [prepare(spoilt.step), prepare(clean.step)];
  for (let call = 0; call < 3; call++) for (const run of [step, cleanStep]) run(corners, parity);
  expect(failure(() => step(corners, indices([0, 1, 2, 0])))).toBe(
    "OutOfRange: crossEntropy: label 2 is out of range for 2 classes.",
  );
  expect(spoilt.weights()).toEqual(clean.weights());
  for (const run of [step, cleanStep]) run(corners, parity);
  expect(spoilt.weights()).toEqual(clean.weights());
});

test("a state dictionary is a snapshot under PyTorch's names, and loads whole or not at all", () => {
  const { model, step, weights } = classifier();
  const [state, before] = [model.stateDict(), weights()];
  expect(Object.keys(state)).toEqual(["0.weight", "0.bias", "2.weight", "2.bias"]);
  step(corners, parity);
  const trained = weights();
  expect(failure(() => model.loadStateDict({ ...state, "2.bias": sample([3]) }))).toBe(
    "InvalidArgument: loadStateDict: 2.bias has shape [2], got [3].",
  );
  expect(weights()).toEqual(trained);
  expect(model.loadStateDict({ ...state, extra: corners }, { strict: false })).toEqual({
    missing: [],
    unexpected: ["extra"],
  });
  expect(weights()).toEqual(before);
});
