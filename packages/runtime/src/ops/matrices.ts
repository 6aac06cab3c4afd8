import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions } from "./call.ts";

export interface OffsetOptions {
  /** Which diagonal: 0 is the main one, and those above it count up. */
  readonly offset?: number;
}

function byOffset(definition: typeof ops.tril): (x: Tensor, options?: OffsetOptions) => Tensor {
  return (x, options = {}) =>
    call(definition, [x], { offset: checkOptions(definition.op.name, options, ["offset"]).offset ?? 0 });
}

/** Zeroes what is above the diagonal, in the last two axes. */
export const tril = byOffset(ops.tril);
/** Zeroes what is below the diagonal, in the last two axes. */
export const triu = byOffset(ops.triu);
/** The diagonal of a matrix, or the square matrix that has a vector for its diagonal. */
export const diag = byOffset(ops.diag);

export interface DiagonalOptions extends OffsetOptions {
  readonly axis1?: number;
  readonly axis2?: number;
}

/** Drops two axes, by default the first two, and adds their diagonal as the last. */
export function diagonal(x: Tensor, options: DiagonalOptions = {}): Tensor {
  const {
    offset = 0,
    axis1 = 0,
    axis2 = 1,
  } = checkOptions("diagonal", options, ["offset", "axis1", "axis2"]);
  return call(ops.diagonal, [x], { offset, axis1, axis2 });
}
