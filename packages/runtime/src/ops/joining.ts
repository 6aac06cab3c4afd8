import { describeValue, invalidArgument, ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions } from "./call.ts";
import type { AxisOptions } from "./reductions.ts";

export function checkList(op: string, tensors: readonly Tensor[]): readonly Tensor[] {
  if (Array.isArray(tensors)) return tensors;
  throw invalidArgument(op, `expected an array of tensors, got ${describeValue(tensors)}.`);
}

/** Joins along an existing axis, the first by default. */
export function concat(tensors: readonly Tensor[], options: AxisOptions = {}): Tensor {
  return call(ops.concat, checkList("concat", tensors), {
    axis: checkOptions("concat", options, ["axis"]).axis ?? 0,
  });
}
