import { compatible, describeValue, formatSpec, invalidArgument, isFloat } from "@tenspool/compiler";
import { checkLoss } from "../autodiff/grad.ts";
import { GradientTape } from "../autodiff/tape.ts";
import { untracked } from "../dispatch/context.ts";
import { checkNumber, checkOptions } from "../ops/call.ts";
import { minimum } from "../ops/elementwise.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Variable, variable } from "../variable.ts";
import { ParameterGroup } from "./group.ts";

export interface OptimizerOptions {
  readonly learningRate?: number;
}

/** Variables, or groups of them with options of their own. */
export type Parameters<Options> =
  readonly Variable[] | readonly (Options & { readonly parameters: readonly Variable[] })[];

/** One per parameter, in order: null for one that is frozen or does not affect the loss. */
export type Gradients = readonly (Tensor | null)[];

export interface ApplyOptions {
  /** Scales the gradients down together, so that their joint L2 norm is at most this. */
  readonly clipNorm?: number;
}

function clipped(gradients: Gradients, limit: number): Gradients {
  const present = gradients.filter((gradient) => gradient !== null);
  if (present.length === 0) return gradients;
  const norm = present
    .map((gradient) => gradient.square().sum().to(present[0].device))
    .reduce((a, b) => a.add(b))
    .sqrt();
  const scale = minimum(norm.add(1e-6).pow(-1).mul(limit), 1);
  return gradients.map((gradient) => gradient?.mul(scale.to(gradient.device)) ?? null);
}

export abstract class Optimizer<Options extends OptimizerOptions> {
  readonly groups: readonly ParameterGroup<Required<Options>>[];
  readonly parameters: readonly Variable[];
  readonly #followers: ParameterGroup<Required<Options>>[] = [];
  readonly #state = new Map<Variable, Record<string, Variable>>();
  #learningRate: number;

  protected constructor(
    name: string,
    parameters: Parameters<Options>,
    options: Options,
    defaults: Required<Options>,
  ) {
    if (!Array.isArray(parameters) || parameters.length === 0) {
      throw invalidArgument(name, "needs an array of variables, such as model.parameters(), or of groups.");
    }
    const known = Object.keys(defaults) as (keyof Options & string)[];
    const over = (base: Required<Options>, given: Options): Required<Options> => ({
      ...base,
      ...Object.fromEntries(
        Object.entries(checkOptions(name, given, known)).filter(([, value]) => value !== undefined),
      ),
    });
    const shared = over(defaults, options);
    const groups = parameters.some((each) => !Array.isArray(each?.parameters))
      ? [{ parameters }]
      : parameters;
    this.groups = (groups as readonly (Options & { parameters: Variable[] })[]).map(
      ({ parameters: members, ...own }) => {
        const settings = over(shared, own as unknown as Options);
        const group = new ParameterGroup([...members], settings, settings.learningRate as number);
        if (own.learningRate === undefined) this.#followers.push(group);
        return group;
      },
    );
    this.#learningRate = shared.learningRate as number;
    this.parameters = this.groups.flatMap((group) => group.parameters);
    const wrong = this.parameters.findIndex((each) => !(each instanceof Variable) || !isFloat(each.dtype));
    if (wrong >= 0)
      throw invalidArgument(
        name,
        `parameter ${wrong} must be a float variable, got ${describeValue(this.parameters[wrong])}.`,
      );
    if (new Set(this.parameters).size < this.parameters.length)
      throw invalidArgument(name, "a parameter is listed twice.");
  }

  /** The rate of the groups that were given none of their own. A compiled step sees a new one at once. */
  get learningRate(): number {
    return this.#learningRate;
  }

  set learningRate(rate: number) {
    for (const group of this.#followers) group.learningRate = rate;
    this.#learningRate = rate;
  }

  gradients(loss: () => Tensor): { value: Tensor; gradients: Gradients } {
    const tape = new GradientTape();
    const value = checkLoss("optimizer", tape.record(loss));
    return { value, gradients: tape.gradient(value, this.parameters) };
  }

  apply(gradients: Gradients, options: ApplyOptions = {}): void {
    const { clipNorm } = checkOptions("apply", options, ["clipNorm"]);
    this.#check(gradients);
    const scaled =
      clipNorm === undefined ? gradients : clipped(gradients, checkNumber("apply", "clipNorm", clipNorm, 0));
    let position = 0;
    for (const group of this.groups) {
      for (const parameter of group.parameters) {
        const gradient = scaled[position++];
        if (gradient === null || parameter.frozen) continue;
        this.update(
          parameter,
          gradient,
          this.#stateOf(parameter, group.settings),
          group.rateOn(parameter.device),
          group.settings,
        );
      }
    }
  }

  /** One step down the gradient of the loss. Gives the loss from before the step. */
  minimize(loss: () => Tensor, options: ApplyOptions = {}): Tensor {
    const { value, gradients } = this.gradients(loss);
    this.apply(gradients, options);
    for (const gradient of gradients) gradient?.dispose();
    return value;
  }

  protected abstract initialState(parameter: Variable, settings: Required<Options>): Record<string, Tensor>;

  protected abstract update(
    parameter: Variable,
    gradient: Tensor,
    state: Readonly<Record<string, Variable>>,
    rate: Tensor,
    settings: Required<Options>,
  ): void;

  /** Before any write, so that a bad list changes nothing. */
  #check(gradients: Gradients): void {
    if (!Array.isArray(gradients) || gradients.length !== this.parameters.length) {
      const got = Array.isArray(gradients) ? gradients.length : describeValue(gradients);
      throw invalidArgument("apply", `needs an array of ${this.parameters.length} gradients, got ${got}.`);
    }
    this.parameters.forEach((parameter, position) => {
      if (gradients[position] === null) return;
      const { layout, device } = checkTensor("apply", gradients[position]);
      if (
        layout.dtype === parameter.dtype &&
        compatible(layout.shape, parameter.shape) &&
        device === parameter.device
      )
        return;
      const expected = `${formatSpec(parameter.layout)} on ${parameter.device}`;
      throw invalidArgument(
        "apply",
        `gradient ${position} must be ${expected}, got ${formatSpec(layout)} on ${device}.`,
      );
    });
  }

  /** Made at the first update, so that frozen parameters cost nothing; it follows a parameter that moves. */
  #stateOf(parameter: Variable, settings: Required<Options>): Record<string, Variable> {
    const known = this.#state.get(parameter);
    if (known && Object.values(known).every((each) => each.device === parameter.device)) return known;
    return untracked(() => {
      const entries = known
        ? Object.entries(known).map(([name, each]) => [name, each.moveTo(parameter.device)])
        : Object.entries(this.initialState(parameter, settings)).map(([name, value]) => [
            name,
            variable(value, { trainable: false }),
          ]);
      const state = Object.fromEntries(entries);
      this.#state.set(parameter, state);
      return state;
    });
  }
}
