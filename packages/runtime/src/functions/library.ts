import { describeValue, invalidArgument, TenspoolError } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import type { TracedFunction } from "./trace.ts";

/** Traced functions by name. One that calls another holds a copy of its graph, and outlives its removal. */
export class FunctionLibrary {
  readonly #functions = new Map<string, TracedFunction<unknown, never>>();

  add(name: string, fn: TracedFunction<unknown, never>): this {
    if (typeof name !== "string" || typeof fn !== "function" || !("graph" in fn)) {
      throw invalidArgument("add", "needs a name, and a function made by trace() or a GraphBuilder.");
    }
    if (this.has(name))
      throw new TenspoolError(
        "AlreadyExists",
        `The library has a function ${describeValue(name)} already. Remove it first.`,
      );
    this.#functions.set(name, fn);
    return this;
  }

  has(name: string): boolean {
    return this.#functions.has(name);
  }

  /** In the order of adding. */
  list(): string[] {
    return [...this.#functions.keys()];
  }

  get<Result = Tensor>(name: string): TracedFunction<Result> {
    const fn = this.#functions.get(name);
    if (fn !== undefined) return fn as unknown as TracedFunction<Result>;
    throw new TenspoolError(
      "NotFound",
      `The library has no function ${describeValue(name)}. It has [${this.list().join(", ")}].`,
    );
  }

  call<Result = Tensor>(name: string, ...args: unknown[]): Result {
    return this.get<Result>(name)(...args);
  }

  remove(name: string): void {
    this.get(name);
    this.#functions.delete(name);
  }
}
