import { compatible, describeValue, formatSpec, invalidArgument, isFloat } from "@tenspool/compiler";
import { checkLoss } from "../autodiff/grad.ts";
import { GradientTape } from "../autodiff/tape.ts";
import { context, untracked } from "../dispatch/context.ts";
import { checkNumber, checkOptions } from "../ops/call.ts";
import { matchState, type StateDict } from "../state-dict.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Variable, variable } from "../variable.ts";
import { clipGradNorm, clipGradValue, type Gradients } from "./clipping.ts";
import { ParameterGroup } from "./group.ts";
import { scalarState } from "./scalar-state.ts";

export interface OptimizerOptions {
  readonly learningRate?: number;
}

/** Variables, or groups of them with options of their own. */
export type Parameters<Options> =
  readonly Variable[] | readonly (Options & { readonly parameters: readonly Variable[] })[];

export interface ApplyOptions {
  /** Scales the gradients down together, so that their joint L2 norm is at most this. */
  readonly clipNorm?: number;
  /** Brings each element within this of 0, before any `clipNorm`. */
  readonly clipValue?: number;
}

export abstract class Optimizer<Options extends OptimizerOptions = OptimizerOptions> {
  readonly groups: readonly ParameterGroup<Required<Options>>[];
  readonly parameters: readonly Variable[];
  readonly #followers: ParameterGroup<Required<Options>>[] = [];
  readonly #state = new Map<Variable, Record<string, Variable>>();

  protected constructor(
    name: string,
    parameters: Parameters<Options>,
    options: Options,
    defaults: Required<Options>,
  ) {
    if (!Array.isArray(parameters) || parameters.length === 0) {
      throw invalidArgument(name, "needs an array of variables, such as model.parameters(), or of groups.");
    }
    if (context.tracer !== undefined)
      throw invalidArgument(
        name,
        "make it outside the traced function, since its state lasts from call to call.",
      );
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
    return (this.#followers[0] ?? this.groups[0]).learningRate;
  }

  set learningRate(rate: number) {
    if (this.#followers.length === 0) {
      throw invalidArgument("learningRate", "every group has a rate of its own. Set groups[i].learningRate.");
    }
    for (const group of this.#followers) group.learningRate = rate;
  }

  gradients(loss: () => Tensor): { value: Tensor; gradients: Gradients } {
    const tape = new GradientTape();
    const value = checkLoss("optimizer", tape.record(loss));
    return { value, gradients: tape.gradient(value, this.parameters) };
  }

  apply(gradients: Gradients, options: ApplyOptions = {}): void {
    const { clipNorm, clipValue } = checkOptions("apply", options, ["clipNorm", "clipValue"]);
    this.#check(gradients);
    const bounded = clipValue === undefined ? gradients : clipGradValue(gradients, clipValue);
    const scaled = clipNorm === undefined ? bounded : clipGradNorm(bounded, clipNorm);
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

  /** Each parameter's state under its position, as "state.0.exp_avg", and each group's rate, as "param_groups.0.lr". */
  stateDict(): Record<string, Tensor> {
    const entries = [...this.#state].flatMap(([parameter, state]) =>
      Object.entries(state).map(([name, value]) => [
        `state.${this.parameters.indexOf(parameter)}.${name}`,
        value.read(),
      ]),
    );
    return { ...Object.fromEntries(entries), ...this.#rateState() };
  }

  /** A parameter that the dictionary has no state for starts afresh. If it refuses a value, it has changed none. */
  loadStateDict(state: StateDict): void {
    const saved = new Set(Object.keys(state ?? {}).map((name) => /^state\.(\d+)\./.exec(name)?.[1]));
    const slots = this.groups
      .flatMap(({ parameters, settings }) => parameters.map((parameter) => ({ parameter, settings })))
      .flatMap(({ parameter, settings }, at) => {
        const isSaved = saved.has(String(at));
        if (!isSaved && !this.#state.has(parameter)) return [];
        // Compiled steps hold these variables, so they are overwritten and never replaced.
        const variables = this.#stateOf(parameter, settings);
        return Object.entries(this.initialState(parameter, settings)).map(([name, initial]) => ({
          key: `state.${at}.${name}`,
          target: variables[name],
          initial,
          isSaved,
        }));
      });
    const expected = Object.fromEntries(
      slots.filter(({ isSaved }) => isSaved).map(({ key, target }) => [key, target]),
    );
    const advice = "It must come from an optimizer of the same kind, parameters and groups.";
    const { values } = matchState(state, { ...expected, ...this.#rateState() }, true, advice);
    const rates = Object.keys(this.#rateState()).map((key) =>
      checkNumber("loadStateDict", key, values[key].item(), 0),
    );
    for (const [at, group] of this.groups.entries()) group.learningRate = rates[at];
    for (const { key, target, initial } of slots) target.assign(values[key] ?? initial);
  }

  protected abstract initialState(parameter: Variable, settings: Required<Options>): Record<string, Tensor>;

  protected abstract update(
    parameter: Variable,
    gradient: Tensor,
    state: Readonly<Record<string, Variable>>,
    rate: Tensor,
    settings: Required<Options>,
  ): void;

  #rateState(): Record<string, Tensor> {
    return scalarState(
      Object.fromEntries(this.groups.map((group, at) => [`param_groups.${at}.lr`, group.learningRate])),
    );
  }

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
