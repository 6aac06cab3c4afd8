import { checkDType, type Dim, type DType, ops } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { checkTensor, type TensorLike, toOperand } from "../tensor/operand.ts";
import { type SizeLike, shapeAttribute } from "../tensor/size.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type AxisOptions, axisOption, call, checkOptions } from "./call.ts";
import { where } from "./elementwise.ts";
import { type AxisSlice, sliceAttribute } from "./slices.ts";

/** As PyTorch's: one element per index, along the first axis by default. The result has the indices' shape. */
export function gather(x: Tensor, indices: Tensor, options: AxisOptions = {}): Tensor {
  return call(ops.gatherElements, [x, indices], { axis: axisOption("gather", options, 0) });
}

function update({
  op,
}: typeof ops.scatterAdd): (x: Tensor, indices: Tensor, values: TensorLike, options?: AxisOptions) => Tensor {
  return (x, indices, values, options = {}) => {
    const operands = [
      checkTensor(op.name, x),
      checkTensor(op.name, indices),
      toOperand(op.name, values, x.dtype),
    ];
    return apply(op, operands, { axis: axisOption(op.name, options, 0) })[0];
  };
}

/** A copy with the values where `gather` would read. Of equal indices the last one wins. */
export const scatter = update(ops.scatterElements);
/** A copy with the values added where `gather` would read. */
export const scatterAdd = update(ops.scatterAdd);
/** A copy with whole entries where `take` would read. Of equal indices the last one wins. */
export const indexCopy = update(ops.indexCopy);
/** A copy with whole entries added where `take` would read. */
export const indexAdd = update(ops.indexAdd);

/** A copy with the values where `x.slice(...slices)` would read. */
export function sliceUpdate(x: Tensor, slices: readonly AxisSlice[], values: TensorLike): Tensor {
  const operands = [checkTensor("sliceUpdate", x), toOperand("sliceUpdate", values, x.dtype)];
  return apply(ops.sliceUpdate.op, operands, { slices: sliceAttribute("sliceUpdate", slices) })[0];
}

/** A copy with the value where the mask is true. */
export function maskedFill(x: Tensor, mask: Tensor, value: TensorLike): Tensor {
  return where(mask, value, checkTensor("maskedFill", x));
}

/** Adds a last axis that is 1 at each index, and 0 elsewhere. int64 by default. */
export function oneHot(indices: Tensor, classes: SizeLike, options: { readonly dtype?: DType } = {}): Tensor {
  const { dtype = "int64" } = checkOptions("oneHot", options, ["dtype"]);
  const size: Dim = shapeAttribute("oneHot", [classes])[0];
  return call(ops.oneHot, [indices], { classes: size, dtype: checkDType("oneHot", dtype) });
}
