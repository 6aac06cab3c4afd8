import { ops, type SearchSide } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { checkTensor, type TensorLike, toOperand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, call, callForAll, checkOptions } from "./call.ts";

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

export interface TopKOptions extends AxisOptions {
  /** False picks the least. */
  readonly largest?: boolean;
}

/** The first `k` of a descending sort, along the last axis by default. */
export function topK(x: Tensor, k: number, options: TopKOptions = {}): { values: Tensor; indices: Tensor } {
  const { axis = -1, largest = true } = checkOptions("topK", options, ["axis", "largest"]);
  const [values, indices] = callForAll(ops.topK, [x], { k, axis, largest });
  return { values, indices };
}

export interface SearchOptions {
  /** Whether a value goes before its equals, which is the default, or after them. */
  readonly side?: SearchSide;
}

/** Where each value would go in a sorted vector, or in its own sorted row. */
export function searchSorted(sorted: Tensor, values: TensorLike, options: SearchOptions = {}): Tensor {
  const { side = "left" } = checkOptions("searchSorted", options, ["side"]);
  const operands = [checkTensor("searchSorted", sorted), toOperand("searchSorted", values, sorted.dtype)];
  return apply(ops.searchSorted.op, operands, { side })[0];
}

/** Whether each element equals one of the members, or with `invert` none of them. */
export function isIn(x: Tensor, members: Tensor, options: { readonly invert?: boolean } = {}): Tensor {
  return call(ops.isIn, [x, members], { invert: checkOptions("isIn", options, ["invert"]).invert ?? false });
}
