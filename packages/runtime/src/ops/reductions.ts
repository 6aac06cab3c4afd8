import { type Op, ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, axisOption, call, checkOptions } from "./call.ts";
import { type ReduceOptions, reduction } from "./reduction.ts";

export type { AxisOptions, ReduceOptions };

/** Integers and bools add up in 64 bits. */
export const sum = reduction(ops.sum);
export const prod = reduction(ops.prod);
export const mean = reduction(ops.mean);
export const max = reduction(ops.max);
export const min = reduction(ops.min);
export const any = reduction(ops.any);
export const all = reduction(ops.all);
/** The int64 position of the first greatest element, or of the first NaN. */
export const argmax = reduction(ops.argmax);
export const argmin = reduction(ops.argmin);

function alongAxis(definition: {
  readonly op: Op<{ axis: number }>;
}): (x: Tensor, options?: AxisOptions) => Tensor {
  return (x, options = {}) => call(definition, [x], { axis: axisOption(definition.op.name, options, -1) });
}

/** Along the last axis by default. */
export const softmax = alongAxis(ops.softmax);
export const logSoftmax = alongAxis(ops.logSoftmax);
/** The greatest element so far, along the last axis by default. */
export const cummax = alongAxis(ops.cummax);
export const cummin = alongAxis(ops.cummin);

export interface CumulativeOptions extends AxisOptions {
  /** Begins with the total of no elements, which makes the axis one longer. */
  readonly includeInitial?: boolean;
}

function cumulative(definition: typeof ops.cumsum): (x: Tensor, options?: CumulativeOptions) => Tensor {
  return (x, options = {}) => {
    const { axis = -1, includeInitial = false } = checkOptions(definition.op.name, options, [
      "axis",
      "includeInitial",
    ]);
    return call(definition, [x], { axis, includeInitial });
  };
}

/** Running totals, along the last axis by default. */
export const cumsum = cumulative(ops.cumsum);
export const cumprod = cumulative(ops.cumprod);
