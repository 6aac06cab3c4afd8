import * as tp from "tenspool";
import type { Gpt } from "./model.ts";

export interface TrainingOptions {
  readonly steps: number;
  readonly batchSize: number;
  readonly bfloat16?: boolean;
}

const LEARNING_RATE = 3e-3;
const REPORTS = 10;
const VALIDATION_BATCHES = 8;

/** The loss on passages from random places in the text. */
function sampledLoss(model: Gpt, text: tp.Tensor, { batchSize, bfloat16 }: TrainingOptions): tp.Tensor {
  const starts = tp.random.integers(0, text.size - model.context, [batchSize, 1]);
  const passages = text.take(starts.add(tp.arange(0, model.context + 1, { dtype: "int64" })));
  return tp.autocast(bfloat16 ? "bfloat16" : null, () =>
    model.loss(passages.slice(null, [0, -1]), passages.slice(null, [1])),
  );
}

function meanOf(count: number, draw: () => tp.Tensor): number {
  // Summed on the device, so that the loop never waits for a GPU.
  let total = tp.zeros([]);
  for (let done = 0; done < count; done++) total = total.add(draw());
  return total.item() / count;
}

/** Trains the model, and now and then yields the mean losses. */
export function* train(
  model: Gpt,
  training: tp.Tensor,
  validation: tp.Tensor,
  options: TrainingOptions,
): Generator<{ step: number; loss: number; validationLoss: number }> {
  const { steps } = options;
  const { AdamW, CosineAnnealingLR, LinearLR, SequentialLR } = tp.optim;
  const optimizer = new AdamW(
    [
      { parameters: model.parameters().filter(({ rank }) => rank > 1), weightDecay: 0.1 },
      { parameters: model.parameters().filter(({ rank }) => rank === 1), weightDecay: 0 },
    ],
    { learningRate: LEARNING_RATE, betas: [0.9, 0.99] },
  );
  const warmUp = Math.ceil(steps / 20);
  const phases = [
    new LinearLR(optimizer, warmUp, { startFactor: 0.1 }),
    new CosineAnnealingLR(optimizer, steps),
  ];
  const scheduler = new SequentialLR(optimizer, phases, [warmUp]);
  const learn = tp.jit(() =>
    optimizer.minimize(() => sampledLoss(model, training, options), { clipNorm: 1 }),
  );
  const validate = tp.jit(() => sampledLoss(model, validation, options));

  while (scheduler.steps < steps) {
    const loss = meanOf(Math.min(Math.ceil(steps / REPORTS), steps - scheduler.steps), () => {
      const loss = learn();
      scheduler.step();
      return loss;
    });
    yield { step: scheduler.steps, loss, validationLoss: meanOf(VALIDATION_BATCHES, validate) };
  }
}
