import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions } from "./call.ts";
import type { AxisOptions } from "./reductions.ts";

export interface SortOptions extends AxisOptions {
  readonly descending?: boolean;
}

function sorting(definition: typeof ops.sort): (x: Tensor, options?: SortOptions) => Tensor {
  return (x, options = {}) => {
    const { axis = -1, descending = false } = checkOptions(definition.op.name, options, [
      "axis",
      "descending",
    ]);
    return call(definition, [x], { axis, descending });
  };
}

/** Along the last axis by default. It is stable, and NaN counts as the greatest. */
export const sort = sorting(ops.sort);
/** The int64 positions that sort the tensor. */
export const argsort = sorting(ops.argsort);
