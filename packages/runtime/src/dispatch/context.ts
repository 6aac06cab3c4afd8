import type { Op } from "@tenspool/compiler";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Tracer } from "./tracer.ts";

/** Gives a gradient per input, of which only the wanted ones are looked at. */
export type Pullback = (
  cotangents: readonly (Tensor | undefined)[],
  wanted: readonly boolean[],
) => readonly (Tensor | null)[];

export interface Recorder {
  /** `program` is what ran the op, if it ran eagerly. */
  recordOp(
    op: Op,
    inputs: readonly Operand[],
    attrs: unknown,
    outputs: readonly Tensor[],
    program?: object,
  ): void;
  recordCustom(inputs: readonly Tensor[], outputs: readonly Tensor[], pullback: Pullback): void;
}

/** Who sees the ops that are called now. It changes only around synchronous callbacks. */
export interface Context {
  tracer: Tracer | undefined;
  recorders: readonly Recorder[];
}

export const context: Context = { tracer: undefined, recorders: [] };

export function withContext<Result>(change: Partial<Context>, body: () => Result): Result {
  const outer = { ...context };
  Object.assign(context, change);
  try {
    return body();
  } finally {
    Object.assign(context, outer);
  }
}

/** Runs ops for real and unseen, even inside a trace or under a tape. */
export function untracked<Result>(body: () => Result): Result {
  return withContext({ tracer: undefined, recorders: [] }, body);
}
