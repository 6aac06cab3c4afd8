import * as tp from "tenspool";
import { expect, test } from "vitest";
import { expectClose, failure, numbers } from "./expectations.ts";
import { indices, sample } from "./samples.ts";

const { nn, optim } = tp;

test("a compiled step follows a schedule in each group, and is traced once", () => {
  const [a, b] = [0, 0].map((value) => tp.variable(tp.tensor(value)));
  const optimizer = new optim.SGD([{ parameters: [a] }, { parameters: [b], learningRate: 8 }], {
    learningRate: 1,
  });
  const scheduler = new optim.ExponentialLR(optimizer, 0.5);
  let traces = 0;
  const step = tp.jit(() => {
    traces++;
    optimizer.minimize(() => a.add(b));
  });
  for (let call = 0; call < 3; call++) {
    step();
    scheduler.step();
  }
  expect([a.item(), b.item(), optimizer.learningRate, traces]).toEqual([-1.75, -14, 0.125, 1]);
  expect(failure(tp.jit(() => scheduler.step()))).toMatch(
    /^FailedPrecondition: Set learningRate between calls/,
  );
  expect(scheduler.steps).toBe(3);
});

test.each([
  ["AdamW", {}],
  ["SGD", { momentum: 0.9, dampening: 0.5 }],
])("%s resumes from its state dictionary, in a new optimiser or under a compiled step", (name, options) => {
  const begin = (learningRate) => {
    const weights = tp.variable(tp.tensor([1, -2]));
    const optimizer = new optim[name]([weights], { ...options, learningRate });
    const step = tp.jit(() => optimizer.minimize(() => weights.sin().sum()));
    const advance = () => {
      for (let call = 0; call < 2; call++) step();
      return numbers(weights);
    };
    return { weights, optimizer, advance };
  };
  const first = begin(0.1);
  const checkpoints = [0, 1].map(() => [first.weights.read(), first.optimizer.stateDict(), first.advance()]);
  for (const run of [begin(0.5), first]) {
    for (const [weights, state, expected] of checkpoints.toReversed()) {
      run.weights.assign(weights);
      run.optimizer.loadStateDict(state);
      expect(run.advance()).toEqual(expected);
    }
  }
  expect(failure(() => new optim.SGD([first.weights]).loadStateDict(checkpoints[1][1]))).toMatch(
    /^InvalidArgument: loadStateDict: the names differ: missing \[\], unexpected \[state\.0\./,
  );
});

test("the norm of half-float gradients does not overflow", () => {
  const gradients = [tp.tensor([300], { dtype: "float16" }), null, tp.tensor(400, { dtype: "float16" })];
  expect(optim.gradientNorm(gradients).item()).toBe(500);
  const clipped = optim.clipGradNorm(gradients, 5);
  expect(clipped.map((each) => each && [each.dtype, each.item()])).toEqual([
    ["float16", 3],
    null,
    ["float16", 4],
  ]);
});

test("autocast narrows products and widens norms and losses, and jit keeps it apart from plain calls", () => {
  const x = sample([2, 2, 2]);
  const half = x.astype("bfloat16");
  const results = () => [
    x.matmul(x),
    nn.conv1d(x, x),
    nn.scaledDotProductAttention(x, x, x),
    nn.layerNorm(half, 2),
    nn.mseLoss(half, half),
    x.astype("float64").matmul(x),
  ];
  const [narrow, wide] = ["bfloat16", "float32"];
  for (const run of [results, tp.jit(results)]) {
    const dtypes = () => run().map(({ dtype }) => dtype);
    expect(tp.autocast("bfloat16", dtypes)).toEqual([narrow, narrow, narrow, wide, wide, "float64"]);
    expect(dtypes()).toEqual([wide, wide, wide, narrow, narrow, "float64"]);
    expect(tp.autocast("bfloat16", () => tp.autocast(null, dtypes))).toEqual(dtypes());
  }
});

test("under autocast, gradients are float32 and near the plain ones", () => {
  tp.random.seed(1);
  const model = new nn.Sequential([
    new nn.Conv1d(2, 4, 2),
    new nn.BatchNorm1d(4),
    tp.tanh,
    new nn.Flatten(),
    new nn.Linear(8, 3),
  ]);
  const optimizer = new optim.SGD(model.parameters());
  const loss = () => nn.crossEntropy(model.forward(sample([4, 2, 3])), indices([0, 1, 2, 1]));
  const gradientsOf = tp.jit(() => optimizer.gradients(loss).gradients);
  const [plain, mixed] = [gradientsOf(), tp.autocast("bfloat16", gradientsOf)];
  for (const [at, gradient] of mixed.entries()) expectClose(gradient, plain[at], 2 ** -7);
  expect(numbers(mixed[0])).not.toEqual(numbers(plain[0]));
});
