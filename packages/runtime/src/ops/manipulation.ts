import {
  checkDType,
  type DType,
  ops,
  type PadMode,
  type PadWidths,
  partOf,
  type Scalar,
} from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { Argument, checkTensor } from "../tensor/operand.ts";
import { type SizeLike, shapeAttribute } from "../tensor/size.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, axisOption, call, checkOptions, copied } from "./call.ts";
import { type AxisSlice, sliceAttribute } from "./slices.ts";

/** Floats become integers by truncating and saturating, with NaN as 0. */
export function astype(x: Tensor, dtype: DType): Tensor {
  return call(ops.astype, [x], { dtype: checkDType("astype", dtype) });
}

/** One size may be -1, for whatever is left. */
export function reshape(x: Tensor, shape: readonly SizeLike[]): Tensor {
  return call(ops.reshape, [x], { shape: shapeAttribute("reshape", shape) });
}

/** Puts the axes in the given order, or reverses them. */
export function transpose(x: Tensor, axes?: readonly number[]): Tensor {
  return call(ops.transpose, [x], { axes: copied(axes) });
}

export function broadcastTo(x: Tensor, shape: readonly SizeLike[]): Tensor {
  return call(ops.broadcastTo, [x], { shape: shapeAttribute("broadcastTo", shape) });
}

export type { AxisSlice };

/** One argument per leading axis: an index, `[start, stop, step]` as in Python, or null for all. */
export function slice(x: Tensor, ...slices: AxisSlice[]): Tensor {
  return call(ops.slice, [x], { slices: sliceAttribute("slice", slices) });
}

/** Picks whole entries along an axis, the first by default. */
export function take(x: Tensor, indices: Tensor, options: AxisOptions = {}): Tensor {
  return call(ops.take, [x, indices], { axis: axisOption("take", options, 0) });
}

/** Picks one element per index along an axis, the last by default. */
export function takeAlongAxis(x: Tensor, indices: Tensor, options: AxisOptions = {}): Tensor {
  return call(ops.takeAlongAxis, [x, indices], { axis: axisOption("takeAlongAxis", options, -1) });
}

/** The same values, through which no gradient flows. */
export function stopGradient(x: Tensor): Tensor {
  return call(ops.stopGradient, [x], undefined);
}

export interface PadOptions {
  /** "constant" by default. */
  readonly mode?: PadMode;
  /** The constant, 0 by default. */
  readonly value?: Scalar;
}

/** As NumPy's: one width for every end, or `[before, after]` for each axis. */
export function pad(x: Tensor, widths: PadWidths, options: PadOptions = {}): Tensor {
  const { mode = "constant", value = 0 } = checkOptions("pad", options, ["mode", "value"]);
  const constant = new Argument("pad", value, partOf(checkTensor("pad", x).dtype));
  return apply(ops.pad.op, [x, constant], { widths: copied(widths), mode })[0];
}
