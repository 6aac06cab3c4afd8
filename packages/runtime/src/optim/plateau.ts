import { describeValue, invalidArgument } from "@tenspool/compiler";
import { checkNumber, checkOptions, numberOptions } from "../ops/call.ts";
import type { StateDict } from "../state-dict.ts";
import { Tensor } from "../tensor/tensor.ts";
import { readScalars, scalarState } from "./scalar-state.ts";
import { groupsOf, type Scheduled } from "./scheduler.ts";

const op = "ReduceLROnPlateau";
const defaults = { factor: 0.1, patience: 10, threshold: 1e-4, cooldown: 0, minLearningRate: 0 };

export interface PlateauOptions extends Partial<typeof defaults> {
  /** Whether a lower metric is better, which is the default, or a higher one. */
  readonly mode?: "min" | "max";
}

/**
 * Multiplies the rates by `factor` once more than `patience` steps in a row have not bettered the best metric by
 * the share `threshold`. It then waits for `cooldown` steps.
 */
export class ReduceLROnPlateau {
  readonly #groups: Scheduled["groups"];
  readonly #settings: typeof defaults;
  /** 1 if a higher metric is better, and -1 if a lower one is. */
  readonly #direction: number;
  #progress: Record<string, number>;

  constructor(optimizer: Scheduled, options: PlateauOptions = {}) {
    const names = Object.keys(defaults) as (keyof typeof defaults)[];
    const { mode = "min", ...numbers } = checkOptions(op, options, ["mode", ...names]);
    if (mode !== "min" && mode !== "max")
      throw invalidArgument(op, `mode must be "min" or "max", got ${describeValue(mode)}.`);
    this.#groups = groupsOf(op, optimizer);
    this.#settings = numberOptions(op, numbers, defaults, 0);
    checkNumber(op, "factor", this.#settings.factor, 0, 1);
    this.#direction = mode === "max" ? 1 : -1;
    this.#progress = { best: -this.#direction * Infinity, num_bad_epochs: 0, cooldown_counter: 0 };
  }

  step(metric: number | Tensor): void {
    const value = metric instanceof Tensor ? metric.item() : metric;
    if (typeof value !== "number")
      throw invalidArgument(op, `step needs the metric, got ${describeValue(metric)}.`);
    const { factor, patience, threshold, cooldown, minLearningRate } = this.#settings;
    const progress = this.#progress;
    const improves = this.#direction * (value - progress.best * (1 + this.#direction * threshold)) > 0;
    if (improves) progress.best = value;
    progress.num_bad_epochs = improves || progress.cooldown_counter > 0 ? 0 : progress.num_bad_epochs + 1;
    progress.cooldown_counter = Math.max(0, progress.cooldown_counter - 1);
    if (progress.num_bad_epochs <= patience) return;
    for (const group of this.#groups) {
      group.learningRate = Math.min(
        group.learningRate,
        Math.max(group.learningRate * factor, minLearningRate),
      );
    }
    Object.assign(progress, { num_bad_epochs: 0, cooldown_counter: cooldown });
  }

  stateDict(): Record<string, Tensor> {
    return scalarState(this.#progress);
  }

  loadStateDict(state: StateDict): void {
    this.#progress = readScalars(state, this.stateDict());
  }
}
