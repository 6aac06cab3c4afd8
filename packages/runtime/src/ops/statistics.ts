import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions, copied } from "./call.ts";
import { concat } from "./joining.ts";
import { type ReduceOptions, reduction } from "./reduction.ts";

export interface SpreadOptions extends ReduceOptions {
  /** What to take from the count before dividing by it: 0 by default, and 1 for a sample. */
  readonly correction?: number;
}

export const variance = reduction<SpreadOptions>(ops.variance);
export { variance as var };
export const std = reduction<SpreadOptions>(ops.std);
export const logSumExp = reduction(ops.logSumExp);
export const countNonzero = reduction(ops.countNonzero);

/** Of an even count, the mean of the middle two, as in NumPy. */
export const median = reduction(ops.median);

/** The value below which the share `q` lies, interpolated linearly. */
export function quantile(x: Tensor, q: number, options: ReduceOptions = {}): Tensor {
  const { axis, keepDims = false } = checkOptions("quantile", options, ["axis", "keepDims"]);
  return call(ops.quantile, [x], { axis: copied(axis), keepDims, q });
}

export interface NormOptions extends ReduceOptions {
  /** 2 by default. 0 counts, and Infinity gives the greatest size. */
  readonly ord?: number;
}

/** The elements along the axes count as one vector, so that of a matrix is its Frobenius norm. */
export const norm = reduction<NormOptions>(ops.norm);

export interface DiffOptions {
  readonly n?: number;
  readonly axis?: number;
  /** Joined to the tensor along the axis first. */
  readonly prepend?: Tensor;
  readonly append?: Tensor;
}

/** Differences of neighbours, taken `n` times along the last axis by default. */
export function diff(x: Tensor, options: DiffOptions = {}): Tensor {
  const {
    n = 1,
    axis = -1,
    prepend,
    append,
  } = checkOptions("diff", options, ["n", "axis", "prepend", "append"]);
  const parts = [...(prepend === undefined ? [] : [prepend]), x, ...(append === undefined ? [] : [append])];
  return call(ops.diff, [parts.length === 1 ? x : concat(parts, { axis })], { n, axis });
}
