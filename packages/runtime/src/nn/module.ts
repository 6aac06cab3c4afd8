import { formatShape, invalidArgument, sameNumbers } from "@tenspool/compiler";
import { Setting } from "../dispatch/setting.ts";
import { isPlainObject } from "../functions/tree.ts";
import { checkOptions } from "../ops/call.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable.ts";

export interface LoadReport {
  /** In the module, and not in the dictionary. */
  readonly missing: string[];
  readonly unexpected: string[];
}

/** A part of a model. Variables and modules in its fields, or in arrays and plain objects there, belong to it. */
export abstract class Module {
  readonly #training = new Setting(true);

  get training(): boolean {
    return this.#training.get();
  }

  train(training = true): this {
    for (const [, part] of this.#parts()) if (part instanceof Module) part.#training.set(training);
    return this;
  }

  eval(): this {
    return this.train(false);
  }

  /** The trainable variables, frozen ones included, each once. */
  parameters(): Variable[] {
    return this.#variables().filter((variable) => variable.trainable);
  }

  /** Every variable, under PyTorch's dotted names. One that is shared appears under each of its names. */
  namedVariables(): [string, Variable][] {
    return [...this.#parts()].filter((entry): entry is [string, Variable] => entry[1] instanceof Variable);
  }

  freeze(frozen = true): this {
    for (const parameter of this.parameters()) parameter.frozen = frozen;
    return this;
  }

  unfreeze(): this {
    return this.freeze(false);
  }

  to(device: string): this {
    for (const variable of this.#variables()) variable.moveTo(device);
    return this;
  }

  /** The present values, which further training does not change. */
  stateDict(): Record<string, Tensor> {
    return Object.fromEntries(this.namedVariables().map(([name, variable]) => [name, variable.read()]));
  }

  /** Converts each value to its variable's dtype and device. If it refuses one, it has changed none. */
  loadStateDict(
    state: Readonly<Record<string, Tensor>>,
    options: { readonly strict?: boolean } = {},
  ): LoadReport {
    const { strict = true } = checkOptions("loadStateDict", options, ["strict"]);
    const variables = new Map(this.namedVariables());
    const missing = [...variables.keys()].filter((name) => !Object.hasOwn(state, name));
    const unexpected = Object.keys(state).filter((name) => !variables.has(name));
    if (strict && missing.length + unexpected.length > 0) {
      const lists = `missing [${missing.join(", ")}], unexpected [${unexpected.join(", ")}]`;
      throw invalidArgument(
        "loadStateDict",
        `the names differ: ${lists}. Pass { strict: false } to load the rest.`,
      );
    }
    const writes = [...variables]
      .filter(([name]) => Object.hasOwn(state, name))
      .map(([name, variable]) => {
        const value = checkTensor(`loadStateDict: ${name}`, state[name]);
        if (!sameNumbers(value.shape, variable.shape)) {
          throw invalidArgument(
            "loadStateDict",
            `${name} has shape ${formatShape(variable.shape)}, got ${formatShape(value.shape)}.`,
          );
        }
        return [variable, value.astype(variable.dtype).to(variable.device)] as const;
      });
    for (const [variable, value] of writes) variable.assign(value);
    return { missing, unexpected };
  }

  /** What to search for variables and modules, by name. */
  protected members(): [string, unknown][] {
    return Object.entries(this);
  }

  #variables(): Variable[] {
    return [...new Set(this.namedVariables().map(([, variable]) => variable))];
  }

  *#parts(
    item: unknown = this,
    name = "",
    ancestors: readonly unknown[] = [],
  ): Generator<[string, Module | Variable]> {
    if (ancestors.includes(item)) return;
    if (item instanceof Variable || item instanceof Module) yield [name, item];
    const members =
      item instanceof Module
        ? item.members()
        : Array.isArray(item) || isPlainObject(item)
          ? Object.entries(item)
          : [];
    for (const [key, member] of members) {
      if (typeof member === "object")
        yield* this.#parts(member, name === "" ? key : `${name}.${key}`, [...ancestors, item]);
    }
  }
}
