import { checkCount, checkIntegers, invalidArgument } from "@tenspool/compiler";
import { checkFunction, checkNumber, numberOptions } from "../ops/call.ts";
import { type Schedule, type Scheduled, Scheduler } from "./scheduler.ts";

/** Half a cosine wave from `start` to `end`, as `progress` goes from 0 to 1. It then stays there. */
function cosine(start: number, end: number, progress: number): number {
  return end + ((start - end) * (1 + Math.cos(Math.PI * Math.min(1, progress)))) / 2;
}

function passed(milestones: readonly number[], step: number): number {
  return milestones.filter((milestone) => milestone <= step).length;
}

/** Multiplies the initial rate by `factor(step)`. */
export class LambdaLR extends Scheduler {
  constructor(optimizer: Scheduled, factor: (step: number) => number) {
    checkFunction("LambdaLR", factor);
    super(optimizer, (step, rate) => rate * factor(step));
  }
}

/** Multiplies the rate by `gamma`, 0.1 by default, every `stepSize` steps. */
export class StepLR extends LambdaLR {
  constructor(optimizer: Scheduled, stepSize: number, options: { readonly gamma?: number } = {}) {
    const { gamma } = numberOptions("StepLR", options, { gamma: 0.1 }, 0);
    checkCount("StepLR", "stepSize", stepSize);
    super(optimizer, (step) => gamma ** Math.floor(step / stepSize));
  }
}

/** Multiplies the rate by `gamma`, 0.1 by default, at each milestone. */
export class MultiStepLR extends LambdaLR {
  constructor(
    optimizer: Scheduled,
    milestones: readonly number[],
    options: { readonly gamma?: number } = {},
  ) {
    const { gamma } = numberOptions("MultiStepLR", options, { gamma: 0.1 }, 0);
    const steps = [...checkIntegers("MultiStepLR", "milestones", milestones)];
    super(optimizer, (step) => gamma ** passed(steps, step));
  }
}

export class ExponentialLR extends LambdaLR {
  constructor(optimizer: Scheduled, gamma: number) {
    checkNumber("ExponentialLR", "gamma", gamma, 0);
    super(optimizer, (step) => gamma ** step);
  }
}

/** A straight line from `startFactor` (1/3) to `endFactor` (1) times the rate, over `steps`: a warm-up, or a decay. */
export class LinearLR extends LambdaLR {
  constructor(
    optimizer: Scheduled,
    steps: number,
    options: { readonly startFactor?: number; readonly endFactor?: number } = {},
  ) {
    const { startFactor, endFactor } = numberOptions(
      "LinearLR",
      options,
      { startFactor: 1 / 3, endFactor: 1 },
      0,
    );
    checkCount("LinearLR", "steps", steps);
    super(optimizer, (step) => startFactor + (endFactor - startFactor) * Math.min(1, step / steps));
  }
}

/** Down to 0 over `steps`, as a `power` (1) of the share that is left. */
export class PolynomialLR extends LambdaLR {
  constructor(optimizer: Scheduled, steps: number, options: { readonly power?: number } = {}) {
    const { power } = numberOptions("PolynomialLR", options, { power: 1 }, 0);
    checkCount("PolynomialLR", "steps", steps);
    super(optimizer, (step) => Math.max(0, 1 - step / steps) ** power);
  }
}

/** Down to `minLearningRate` (0) over `steps`, where it stays. */
export class CosineAnnealingLR extends Scheduler {
  constructor(optimizer: Scheduled, steps: number, options: { readonly minLearningRate?: number } = {}) {
    const { minLearningRate } = numberOptions("CosineAnnealingLR", options, { minLearningRate: 0 }, 0);
    checkCount("CosineAnnealingLR", "steps", steps);
    super(optimizer, (step, rate) => cosine(rate, minLearningRate, step / steps));
  }
}

/** Anneals over `period` steps and starts again, each time with a period that is `growth` (1) times as long. */
export class CosineAnnealingWarmRestarts extends Scheduler {
  constructor(
    optimizer: Scheduled,
    period: number,
    options: { readonly growth?: number; readonly minLearningRate?: number } = {},
  ) {
    const op = "CosineAnnealingWarmRestarts";
    const { growth, minLearningRate } = numberOptions(op, options, { growth: 1, minLearningRate: 0 }, 0);
    checkCount(op, "period", period);
    checkCount(op, "growth", growth);
    super(optimizer, (step, rate) => {
      let [into, length] = [growth === 1 ? step % period : step, period];
      while (into >= length) [into, length] = [into - length, length * growth];
      return cosine(rate, minLearningRate, into / length);
    });
  }
}

export interface OneCycleOptions {
  /** The share of the steps in which the rate rises. 0.3 by default. */
  readonly pctStart?: number;
  /** It starts at the peak over this. 25 by default. */
  readonly divFactor?: number;
  /** It ends at the start over this. 10,000 by default. */
  readonly finalDivFactor?: number;
}

/** Up to the optimiser's own rate and far down again, over `steps`. Momentum is left as it is. */
export class OneCycleLR extends LambdaLR {
  constructor(optimizer: Scheduled, steps: number, options: OneCycleOptions = {}) {
    const { pctStart, divFactor, finalDivFactor } = numberOptions(
      "OneCycleLR",
      options,
      { pctStart: 0.3, divFactor: 25, finalDivFactor: 1e4 },
      0,
    );
    const peak =
      checkNumber("OneCycleLR", "pctStart", pctStart, 0, 1) * checkCount("OneCycleLR", "steps", steps) - 1;
    super(optimizer, (step) =>
      step < peak
        ? cosine(1 / divFactor, 1, step / peak)
        : cosine(
            1,
            1 / divFactor / finalDivFactor,
            (step - peak) / Math.max(steps - 1 - peak, Number.MIN_VALUE),
          ),
    );
  }
}

/** Follows the schedulers in turn, starting the next from its own beginning at each milestone. Step only this one. */
export class SequentialLR extends Scheduler {
  constructor(optimizer: Scheduled, schedulers: readonly Scheduler[], milestones: readonly number[]) {
    const starts = [0, ...checkIntegers("SequentialLR", "milestones", milestones)];
    const fits = Array.isArray(schedulers) && schedulers.length === starts.length;
    if (
      !fits ||
      !schedulers.every((each, at) => each instanceof Scheduler && starts[at] >= (starts[at - 1] ?? 0))
    ) {
      throw invalidArgument(
        "SequentialLR",
        "needs an array of schedulers, and rising milestones between them.",
      );
    }
    const schedules: Schedule[] = schedulers.map(({ schedule }) => schedule);
    super(optimizer, (step, rate) => {
      const current = passed(starts, step) - 1;
      return schedules[current](step - starts[current], rate);
    });
  }
}
