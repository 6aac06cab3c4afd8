import { checkCount, describeValue, invalidArgument } from "@tenspool/compiler";
import { checkFunction } from "../ops/call.ts";
import type { StateDict } from "../state-dict.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { ParameterGroup } from "./group.ts";
import { Optimizer, type OptimizerOptions } from "./optimizer.ts";
import { readScalars, scalarState } from "./scalar-state.ts";

/** All that a scheduler needs of an optimiser. */
export interface Scheduled {
  readonly groups: readonly ParameterGroup<OptimizerOptions>[];
}

/** A group's learning rate after so many steps, given the rate that it began with. */
export type Schedule = (step: number, initialRate: number) => number;

export function groupsOf(op: string, optimizer: Scheduled): Scheduled["groups"] {
  if (optimizer instanceof Optimizer) return optimizer.groups;
  throw invalidArgument(op, `needs an optimizer, got ${describeValue(optimizer)}.`);
}

const latest = new WeakMap<Scheduled, Scheduler>();

/** Sets each group's learning rate when it is made, and again at each `step()`. Compiled steps see that at once. */
export class Scheduler {
  readonly schedule: Schedule;
  readonly #groups: Scheduled["groups"];
  #initialRates: readonly number[];
  #steps = 0;

  constructor(optimizer: Scheduled, schedule: Schedule) {
    this.#groups = groupsOf(new.target.name, optimizer);
    checkFunction(new.target.name, schedule);
    this.schedule = schedule;
    // The parts of a sequence are made one after another, and must not start from each other's first rate.
    const previous = latest.get(optimizer);
    this.#initialRates = this.#groups.map(({ learningRate }, at) => {
      const shared = previous?.steps === 0 ? previous.#initialRates[at] : undefined;
      return shared !== undefined && previous?.schedule(0, shared) === learningRate ? shared : learningRate;
    });
    this.#moveTo(0);
    latest.set(optimizer, this);
  }

  /** How often `step()` has been called. */
  get steps(): number {
    return this.#steps;
  }

  /** Call it after the optimiser's step or after an epoch, outside any compiled function. */
  step(): void {
    this.#moveTo(this.#steps + 1);
  }

  stateDict(): Record<string, Tensor> {
    const rates = this.#initialRates.map((rate, at) => [`base_lrs.${at}`, rate]);
    return scalarState({ last_epoch: this.#steps, ...Object.fromEntries(rates) });
  }

  loadStateDict(state: StateDict): void {
    const numbers = readScalars(state, this.stateDict());
    const steps = checkCount("loadStateDict", "last_epoch", numbers.last_epoch, 0);
    this.#initialRates = this.#groups.map((_, at) => numbers[`base_lrs.${at}`]);
    this.#moveTo(steps);
  }

  #moveTo(steps: number): void {
    for (const [at, group] of this.#groups.entries())
      group.learningRate = this.schedule(steps, this.#initialRates[at]);
    this.#steps = steps;
  }
}
