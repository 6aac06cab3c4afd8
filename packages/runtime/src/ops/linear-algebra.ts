import { ops, type PairedAxes } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, axisOption, call, checkOptions, copied } from "./call.ts";

/** As NumPy's: leading axes broadcast, and a vector is a row on the left and a column on the right. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  return call(ops.matmul, [a, b], undefined);
}

/** As NumPy's: sums over the last axis of `a` and the last but one of `b`, or its only one. */
export function dot(a: Tensor, b: Tensor): Tensor {
  return call(ops.dot, [a, b], undefined);
}

export interface TensordotOptions {
  /** So many of the last axes of `a` and the first of `b`, 2 by default; or a list of axes for each. */
  readonly axes?: PairedAxes;
}

export function tensordot(a: Tensor, b: Tensor, options: TensordotOptions = {}): Tensor {
  return call(ops.tensordot, [a, b], {
    axes: copied(checkOptions("tensordot", options, ["axes"]).axes ?? 2),
  });
}

/** The sum of `conj(a) * b` along an axis, the last by default. The other axes broadcast. */
export function vecdot(a: Tensor, b: Tensor, options: AxisOptions = {}): Tensor {
  return call(ops.vecdot, [a, b], { axis: axisOption("vecdot", options, -1) });
}

/** Each element of `a` times each element of `b`, as a matrix. */
export function outer(a: Tensor, b: Tensor): Tensor {
  return call(ops.outer, [a, b], undefined);
}
