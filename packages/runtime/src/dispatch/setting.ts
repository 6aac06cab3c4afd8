import { context } from "./context.ts";

/** JavaScript state that decides what gets traced. A compiled function that read it is traced again when it changes. */
export class Setting<Value> {
  #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }

  get(): Value {
    const value = this.#value;
    this.#guard(() => this.#value === value);
    return value;
  }

  set(value: Value): void {
    // What a trace sets for itself does not depend on the caller's state.
    this.#guard(() => true);
    this.#value = value;
  }

  #guard(holds: () => boolean): void {
    const guards = context.tracer?.guards;
    if (guards !== undefined && !guards.has(this)) guards.set(this, holds);
  }
}
