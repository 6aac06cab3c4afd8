import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions, copied } from "./call.ts";

type AxisList = number | readonly number[];

export interface AxesOptions {
  readonly axis?: AxisList;
}

/** The axes are the only argument, so they may also come bare: `x.squeeze(0)`. */
function axesIn(op: string, given: AxesOptions | AxisList): AxisList | undefined {
  if (typeof given === "number" || Array.isArray(given)) return copied(given);
  return copied(checkOptions(op, given as AxesOptions, ["axis"]).axis);
}

/** Adds axes of size 1 at these places of the result, by default the first. */
export function expandDims(x: Tensor, axis: AxesOptions | AxisList = {}): Tensor {
  return call(ops.expandDims, [x], { axis: axesIn("expandDims", axis) ?? 0 });
}

/** Drops axes of size 1, by default all of them. */
export function squeeze(x: Tensor, axis: AxesOptions | AxisList = {}): Tensor {
  return call(ops.squeeze, [x], { axis: axesIn("squeeze", axis) });
}

/** Reverses along the axes, by default all. */
export function flip(x: Tensor, axis: AxesOptions | AxisList = {}): Tensor {
  return call(ops.flip, [x], { axis: axesIn("flip", axis) });
}

export interface FlattenOptions {
  readonly startAxis?: number;
  /** The last axis that is merged. */
  readonly endAxis?: number;
}

/** Merges a run of axes, by default all. */
export function flatten(x: Tensor, options: FlattenOptions = {}): Tensor {
  const { startAxis = 0, endAxis = -1 } = checkOptions("flatten", options, ["startAxis", "endAxis"]);
  return call(ops.flatten, [x], { startAxis, endAxis });
}

/** The other axes keep their order. */
export function moveAxis(x: Tensor, source: AxisList, destination: AxisList): Tensor {
  return call(ops.moveAxes, [x], { source: copied(source), destination: copied(destination) });
}

export function swapAxes(x: Tensor, first: number, second: number): Tensor {
  return call(ops.swapAxes, [x], { first, second });
}

/** Swaps the last two axes. */
export function matrixTranspose(x: Tensor): Tensor {
  return call(ops.matrixTranspose, [x], undefined);
}
