import { type Op, ops, type ReduceAttrs } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions, copied } from "./call.ts";

export interface ReduceOptions {
  /** By default, all. */
  readonly axis?: number | readonly number[];
  /** Leaves the reduced axes in, with size 1. */
  readonly keepDims?: boolean;
}

const known = ["axis", "keepDims"] as const;

function reduction(definition: {
  readonly op: Op<ReduceAttrs>;
}): (x: Tensor, options?: ReduceOptions) => Tensor {
  return (x, options = {}) => {
    const { axis, keepDims = false } = checkOptions(definition.op.name, options, known);
    return call(definition, [x], { axis: copied(axis), keepDims });
  };
}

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

export interface AxisOptions {
  readonly axis?: number;
}

function alongAxis(definition: {
  readonly op: Op<{ axis: number }>;
}): (x: Tensor, options?: AxisOptions) => Tensor {
  return (x, options = {}) =>
    call(definition, [x], { axis: checkOptions(definition.op.name, options, ["axis"]).axis ?? -1 });
}

/** Along the last axis by default. */
export const softmax = alongAxis(ops.softmax);
export const logSoftmax = alongAxis(ops.logSoftmax);
/** Running totals, along the last axis by default. */
export const cumsum = alongAxis(ops.cumsum);
export const cumprod = alongAxis(ops.cumprod);
