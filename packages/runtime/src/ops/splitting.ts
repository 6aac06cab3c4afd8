import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, axisOption, callForAll, copied } from "./call.ts";

/** As NumPy's: into so many equal parts, or before each of these positions. Along the first axis by default. */
export function split(x: Tensor, sections: number | readonly number[], options: AxisOptions = {}): Tensor[] {
  return callForAll(ops.split, [x], { sections: copied(sections), axis: axisOption("split", options, 0) });
}

/** Into parts of these sizes, along the first axis by default. */
export function splitWithSizes(x: Tensor, sizes: readonly number[], options: AxisOptions = {}): Tensor[] {
  return callForAll(ops.splitWithSizes, [x], {
    sizes: copied(sizes),
    axis: axisOption("splitWithSizes", options, 0),
  });
}

/** The entries along an axis, the first by default. */
export function unstack(x: Tensor, options: AxisOptions = {}): Tensor[] {
  return callForAll(ops.unstack, [x], { axis: axisOption("unstack", options, 0) });
}
