import { inputsRead, type Op, ops, singleOpGraph, Trie } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { context } from "../dispatch/context.ts";
import { addon } from "../native/addon.ts";
import type { Layout } from "../tensor/layout.ts";
import { Argument, type Operand } from "../tensor/operand.ts";
import { handleOf, noHandle, Tensor } from "../tensor/tensor.ts";

/** By eager program and wanted inputs: which of its inputs and outputs the gradient reads. */
const needsByProgram = new WeakMap<object, Trie<readonly boolean[]>>();

/** A tape's own reference, which it can drop at will, and which keeps a variable's present value. */
function retain(tensor: Tensor, needed = true): Tensor {
  if (context.tracer !== undefined) return context.tracer.snapshot(tensor);
  const layout = tensor.layout as Layout;
  return new Tensor(
    layout.role === "variable" ? layout.plain : layout,
    needed ? addon.view(handleOf(tensor), 0) : noHandle,
    tensor.key,
  );
}

/** One use of an op, holding only the values that its gradient reads. */
export class SavedOp {
  readonly #op: Op;
  readonly #attrs: unknown;
  readonly #values: readonly Operand[];

  constructor(
    op: Op,
    inputs: readonly Operand[],
    attrs: unknown,
    outputs: readonly Tensor[],
    wanted: readonly boolean[],
    program?: object,
  ) {
    this.#op = op;
    this.#attrs = attrs;
    const values = [...inputs, ...outputs];
    const needs = program && this.#needs(program, values, wanted);
    this.#values = values.map((value, position) =>
      value instanceof Argument ? value : retain(value, needs?.[position]),
    );
  }

  pull(wanted: readonly boolean[], cotangents: readonly (Tensor | undefined)[]): Tensor[] {
    const given = cotangents.map((cotangent) => cotangent !== undefined);
    const operands = [...this.#values, ...cotangents.filter((cotangent) => cotangent !== undefined)];
    return apply(ops.vjp.op, operands, { op: this.#op, attrs: this.#attrs, wanted, given });
  }

  release(): void {
    for (const value of this.#values) if (value instanceof Tensor) value.dispose();
  }

  /** Asks the compiler, so that no rule has to declare it. */
  #needs(program: object, values: readonly Operand[], wanted: readonly boolean[]): readonly boolean[] {
    if (!needsByProgram.has(program)) needsByProgram.set(program, new Trie());
    const entry = (needsByProgram.get(program) as Trie<readonly boolean[]>).descend(wanted);
    if (entry.value === undefined) {
      const primals = values.map((value) => value.layout as Layout);
      const outputs = primals.slice(wanted.length);
      const specs = [...primals, ...outputs];
      const attrs = { op: this.#op, attrs: this.#attrs, wanted, given: outputs.map(() => true) };
      entry.value = inputsRead(singleOpGraph(ops.vjp.op, specs, attrs), specs);
    }
    return entry.value;
  }
}
