import {
  checkIntegers,
  checkShape,
  broadcastShapes as commonShape,
  describeValue,
  type GridIndexing,
  invalidArgument,
  ops,
} from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, axisOption, call, callForAll, checkOptions } from "./call.ts";

export function checkList(op: string, tensors: readonly Tensor[]): readonly Tensor[] {
  if (Array.isArray(tensors)) return tensors;
  throw invalidArgument(op, `expected an array of tensors, got ${describeValue(tensors)}.`);
}

/** Joins along an existing axis, the first by default. */
export function concat(tensors: readonly Tensor[], options: AxisOptions = {}): Tensor {
  return call(ops.concat, checkList("concat", tensors), { axis: axisOption("concat", options, 0) });
}

/** Joins along a new axis, the first by default. */
export function stack(tensors: readonly Tensor[], options: AxisOptions = {}): Tensor {
  return call(ops.stack, checkList("stack", tensors), { axis: axisOption("stack", options, 0) });
}

/** Views of the tensors in their common shape. */
export function broadcastArrays(tensors: readonly Tensor[]): Tensor[] {
  return callForAll(ops.broadcastArrays, checkList("broadcastArrays", tensors), undefined);
}

/** The shape to which these broadcast. */
export function broadcastShapes(shapes: readonly (readonly number[])[]): number[] {
  const op = "broadcastShapes";
  if (!Array.isArray(shapes))
    throw invalidArgument(op, `expected an array of shapes, got ${describeValue(shapes)}.`);
  for (const shape of shapes) checkShape(op, checkIntegers(op, "a shape", shape), "bool");
  return commonShape(op, shapes) as number[];
}

export interface MeshgridOptions {
  /** With "xy", the default, the first vector runs along the second axis, and the second along the first. */
  readonly indexing?: GridIndexing;
}

/** The coordinates of every point of the grid that the vectors span. */
export function meshgrid(vectors: readonly Tensor[], options: MeshgridOptions = {}): Tensor[] {
  const { indexing = "xy" } = checkOptions("meshgrid", options, ["indexing"]);
  return callForAll(ops.meshgrid, checkList("meshgrid", vectors), { indexing });
}
