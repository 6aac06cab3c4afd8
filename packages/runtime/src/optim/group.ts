import { TenspoolError } from "@tenspool/compiler";
import { context, untracked } from "../dispatch/context.ts";
import { Setting } from "../dispatch/setting.ts";
import { checkNumber } from "../ops/call.ts";
import { tensor } from "../ops/creation.ts";
import { type Variable, variable } from "../variable.ts";

/** Parameters that share their settings. */
export class ParameterGroup<Settings> {
  readonly parameters: readonly Variable[];
  readonly settings: Settings;
  readonly #learningRate: Setting<number>;
  /** Per device. As a variable, the rate can change under a compiled step. */
  readonly #rates = new Map<string, Variable>();

  /** @internal */
  constructor(parameters: readonly Variable[], settings: Settings, learningRate: number) {
    this.parameters = parameters;
    this.settings = settings;
    this.#learningRate = new Setting(checkNumber("optimizer", "learningRate", learningRate, 0));
  }

  get learningRate(): number {
    return this.#learningRate.get();
  }

  set learningRate(rate: number) {
    if (context.tracer !== undefined) {
      throw new TenspoolError(
        "FailedPrecondition",
        "Set learningRate between calls of a compiled step: inside, it would be set only when traced.",
      );
    }
    this.#learningRate.set(checkNumber("optimizer", "learningRate", rate, 0));
    for (const stored of this.#rates.values()) stored.assign(rate);
  }

  /** @internal */
  rateOn(device: string): Variable {
    let rate = this.#rates.get(device);
    if (rate === undefined) {
      rate = untracked(() =>
        variable(tensor(this.learningRate, { dtype: "float64", device }), { trainable: false }),
      );
      this.#rates.set(device, rate);
    }
    return rate;
  }
}
