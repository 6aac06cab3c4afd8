import type { Lowering } from "../lowering/lowering.ts";
import type { View } from "../lowering/view.ts";
import type { DType } from "../types/dtype.ts";
import { type ConcreteSpec, checkShape, type Shape, type TensorSpec } from "../types/shape.ts";
import type { Value } from "./graph.ts";

export interface GradientContext<Attrs> {
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  readonly cotangents: readonly Value[];
  readonly attrs: Attrs;
}

/**
 * Gives a cotangent per input, null for zero. It may be in any dtype and in a shape that broadcasts to, or
 * from, the input's. What no caller wants is dead code, and a tape keeps only what the rest reads.
 */
export type GradientRule<Attrs> = {
  rule(context: GradientContext<Attrs>): readonly (Value | null)[];
}["rule"];

interface Rules<Attrs> {
  readonly name: string;
  /** One per output. Throws for inputs that the op does not take. */
  dtypes(inputs: readonly TensorSpec[], attrs: Attrs): readonly DType[];
  /** One per output. Not asked while an input's rank is unknown. */
  shapes(inputs: readonly Shape[], attrs: Attrs): readonly Shape[];
  /** Never dropped, even if nothing reads its outputs. */
  readonly effect?: boolean;
  /** Inputs that are variables. The op is pure; its caller assigns its last outputs to them, in order. */
  readonly updates?: readonly number[];
}

export interface Primitive<Attrs> extends Rules<Attrs> {
  /** With "blocked", no path runs through the op. */
  readonly gradient: GradientRule<Attrs> | "blocked";
  /** An equal value that exists already. It must keep every NaN, infinity and signed zero. */
  simplify?(inputs: readonly Value[], attrs: Attrs): Value | undefined;
  lower(
    to: Lowering,
    inputs: readonly View[],
    attrs: Attrs,
    outputs: readonly ConcreteSpec[],
  ): readonly View[];
}

export interface Composite<Attrs> extends Rules<Attrs> {
  /** By default, the gradient of the decomposition. */
  readonly gradient?: GradientRule<Attrs> | "blocked";
  decompose(inputs: readonly Value[], attrs: Attrs, outputs: readonly ConcreteSpec[]): readonly Value[];
}

export type Op<Attrs = unknown> = Primitive<Attrs> | Composite<Attrs>;

/** Checks a use of an op, and says what it gives. */
export function inferOutputs<Attrs>(
  op: Op<Attrs>,
  inputs: readonly TensorSpec[],
  attrs: Attrs,
): TensorSpec[] {
  const dtypes = op.dtypes(inputs, attrs);
  const known = inputs.map((input) => input.shape);
  if (known.includes(null)) return dtypes.map((dtype) => ({ dtype, shape: null }));
  return op.shapes(known as Shape[], attrs).map((shape, position) => {
    checkShape(op.name, shape, dtypes[position]);
    return { dtype: dtypes[position], shape };
  });
}
