import type { DType, Op } from "@tenspool/compiler";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Tracer } from "./tracer.ts";

/** Gives a gradient per input. */
export type Pullback = (cotangents: readonly (Tensor | undefined)[]) => readonly Tensor[];

export interface Recorder {
  follows(operand: Operand): boolean;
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

/** In microseconds. */
export interface KernelRun {
  readonly name: string;
  readonly device: string;
  readonly start: number;
  readonly end: number;
}

/** Who sees the ops that are called now. It changes only around synchronous callbacks. */
export interface Context {
  tracer: Tracer | undefined;
  recorders: readonly Recorder[];
  /** Those that will see the ops only when the present trace is replayed. */
  laterTapes: readonly Pick<Recorder, "follows">[];
  /** The half float in which products are to be computed. */
  autocast: DType | undefined;
  /** Where a profile is gathered. */
  kernelRuns: KernelRun[] | undefined;
}

export const context: Context = {
  laterTapes: [],
  tracer: undefined,
  recorders: [],
  autocast: undefined,
  kernelRuns: undefined,
};

/** A tape or a trace must see the ops of a compiled function themselves. */
export function isObserved(): boolean {
  return context.tracer !== undefined || context.recorders.length > 0;
}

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
  return withContext({ tracer: undefined, recorders: [], laterTapes: [] }, body);
}
