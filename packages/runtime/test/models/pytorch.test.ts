import { join } from "node:path";
import { execa } from "execa";
import * as tp from "tenspool";
import { expect, test } from "vitest";
import { environmentPrefix } from "../../../../scripts/environments.ts";
import { expectClose } from "../device/expectations.ts";

const { nn, optim } = tp;
const dtype = "float64";

class Translator extends nn.Module {
  embed = new nn.Embedding(9, 8, { paddingIndex: 0, dtype });
  norm = new nn.LayerNorm(8, { dtype });
  own = new nn.MultiheadAttention(8, 2, { batchFirst: true, dtype });
  narrow = new nn.Sequential([
    new nn.Linear(8, 6, { dtype }),
    new nn.RMSNorm(6, { dtype }),
    new nn.PReLU(1, { dtype }),
  ]);
  cross = new nn.MultiheadAttention(8, 4, { bias: false, keyFeatures: 6, valueFeatures: 6, dtype });

  forward(tokens) {
    const normed = this.norm.forward(this.embed.forward(tokens));
    const later = tp.triu(tp.ones([5, 5], { dtype: "bool" }), { offset: 1 });
    const x = normed.add(this.own.forward(normed, normed, normed, { attentionMask: later }));
    const [queries, memory] = [x.slice(null, [0, 2]), this.narrow.forward(x)].map((each) =>
      each.transpose([1, 0, 2]),
    );
    const masks = { keyPaddingMask: tokens.equal(0) };
    const weights = this.cross.attentionWeights(queries, memory, masks).mean({ axis: [1, 2] });
    return this.cross
      .forward(queries, memory, memory, masks)
      .mean({ axis: 0 })
      .slice(null, [0, 5])
      .add(weights);
  }
}

const models = {
  tokens: () => new Translator(),
  images: () =>
    new nn.Sequential([
      new nn.Conv2d(2, 4, 3, { padding: 1, bias: false, dtype }),
      new nn.BatchNorm2d(4, { dtype }),
      new nn.ReLU(),
      new nn.MaxPool2d(2),
      new nn.ConvTranspose2d(4, 6, [2, 3], { stride: 2, groups: 2, dtype }),
      new nn.GroupNorm(3, 6, { dtype }),
      new nn.GELU(),
      new nn.Flatten({ startAxis: 2 }),
      new nn.Conv1d(6, 4, 3, { stride: 2, bias: false, dtype }),
      new nn.BatchNorm1d(4, { momentum: null, dtype }),
      new nn.ConvTranspose1d(4, 3, 2, { dtype }),
      new nn.AdaptiveAvgPool1d(4),
      new nn.Flatten(),
      new nn.Linear(12, 5, { dtype }),
    ]),
};

const trainings = [
  {
    python: ["images", "optim.SGD(p, 0.1, 0.9, 0, 0.01, True)", "utils.clip_grad_norm_(p, 0.5)"],
    optimizer: (p) =>
      new optim.SGD(p, { learningRate: 0.1, momentum: 0.9, weightDecay: 0.01, nesterov: true }),
    clip: { clipNorm: 0.5 },
    prepare: tp.jit,
  },
  {
    python: ["images", "optim.SGD(p, 0.1, 0.8, 0.3)", "utils.clip_grad_value_(p, 0.02)"],
    optimizer: (p) => new optim.SGD(p, { learningRate: 0.1, momentum: 0.8, dampening: 0.3 }),
    clip: { clipValue: 0.02 },
    prepare: (step) => step,
  },
  {
    python: ["tokens", "optim.AdamW(p, 0.01, eps=1e-4)", "None"],
    optimizer: (p) => new optim.AdamW(p, { learningRate: 0.01, epsilon: 1e-4 }),
    prepare: tp.jit,
  },
  {
    python: ["tokens", "optim.SGD(p, 0.1, weight_decay=0.1)", "None"],
    optimizer: (p) => new optim.SGD(p, { learningRate: 0.1, weightDecay: 0.1 }),
    prepare: (step) =>
      tp.trace(step, [
        { shape: [null, 5], dtype: "int64" },
        { shape: [null], dtype: "int64" },
      ]),
  },
];

const metrics = [5, 4, 4, 4.2, 3.9, 4, 4, 4, 2, 2, 2, 2];
const schedules = {
  "StepLR(o, 3, 0.5)": (o) => new optim.StepLR(o, 3, { gamma: 0.5 }),
  "MultiStepLR(o, [2, 7])": (o) => new optim.MultiStepLR(o, [2, 7]),
  "ExponentialLR(o, 0.9)": (o) => new optim.ExponentialLR(o, 0.9),
  "LinearLR(o)": (o) => new optim.LinearLR(o, 5),
  "PolynomialLR(o, 8, 2)": (o) => new optim.PolynomialLR(o, 8, { power: 2 }),
  "LambdaLR(o, lambda step: 1 / (step + 2))": (o) => new optim.LambdaLR(o, (step) => 1 / (step + 2)),
  "CosineAnnealingLR(o, 11, 0.01)": (o) => new optim.CosineAnnealingLR(o, 11, { minLearningRate: 0.01 }),
  "CosineAnnealingWarmRestarts(o, 3, 2)": (o) => new optim.CosineAnnealingWarmRestarts(o, 3, { growth: 2 }),
  "OneCycleLR(o, [0.1, 0.4], 12)": (o) => new optim.OneCycleLR(o, 12),
  "SequentialLR(o, [LinearLR(o, 0.1, total_iters=3), CosineAnnealingLR(o, 9)], [3])": (o) =>
    new optim.SequentialLR(
      o,
      [new optim.LinearLR(o, 3, { startFactor: 0.1 }), new optim.CosineAnnealingLR(o, 9)],
      [3],
    ),
  "ReduceLROnPlateau(o, 'min', 0.5, 1, 0.05, cooldown=1, min_lr=0.04)": (o) =>
    new optim.ReduceLROnPlateau(o, {
      factor: 0.5,
      patience: 1,
      threshold: 0.05,
      cooldown: 1,
      minLearningRate: 0.04,
    }),
};

const request = {
  trainings: trainings.map(({ python }) => python),
  schedules: Object.keys(schedules),
  metrics,
};
const python = join(await environmentPrefix("oracles"), "bin/python");
const script = join(import.meta.dirname, "pytorch_runs.py");
const runs = JSON.parse(
  (await execa(python, ["-I", "-W", "ignore", script], { input: JSON.stringify(request) })).stdout,
);

const decoded = ({ shape, values }, as = dtype) => tp.tensor(values, { shape, dtype: as });

test.each(trainings.map((each, at) => ({ ...each, at })))("$python trains as in PyTorch", (training) => {
  const { start, end, losses, evaluated, ...batch } = runs.trainings[training.at];
  const [name] = training.python;
  const model = models[name]();
  expect(Object.keys(model.stateDict())).toEqual(Object.keys(start));
  model.loadStateDict(Object.fromEntries(Object.entries(start).map(([key, value]) => [key, decoded(value)])));

  const optimizer = training.optimizer(model.parameters());
  const criterion = new nn.CrossEntropyLoss();
  const step = training.prepare((x, labels) =>
    optimizer.minimize(() => criterion.forward(model.forward(x), labels), training.clip),
  );
  const x = decoded(batch.x, name === "tokens" ? "int64" : dtype);
  for (const loss of losses) expectClose(step(x, decoded(batch.labels, "int64")), loss, 1e-10);
  for (const [key, value] of Object.entries(model.stateDict())) expectClose(value, end[key].values, 1e-10);
  expectClose(model.eval().forward(x), decoded(evaluated), 1e-10);
});

test.each(Object.entries(schedules).map((each, at) => [...each, at]))(
  "%s gives PyTorch's rates, also when resumed half way",
  (_, schedulerOf, at) => {
    const begin = () => {
      const groups = [0.1, 0.4].map((learningRate) => ({
        parameters: [tp.variable(tp.zeros([1]))],
        learningRate,
      }));
      const optimizer = new optim.SGD(groups);
      return { optimizer, scheduler: schedulerOf(optimizer) };
    };
    let run = begin();
    const rates = metrics.map((metric, step) => {
      if (step === 6) {
        const saved = run;
        run = begin();
        for (const part of ["optimizer", "scheduler"]) run[part].loadStateDict(saved[part].stateDict());
      }
      const now = run.optimizer.groups.map(({ learningRate }) => learningRate);
      run.scheduler.step(metric);
      return now;
    });
    expectClose(tp.tensor(rates, { dtype }), runs.schedules[at], 1e-14);
  },
);
