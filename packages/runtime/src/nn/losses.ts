import { type LossReduction, ops } from "@tenspool/compiler";
import { call, checkOptions } from "../ops/call.ts";
import type { Tensor } from "../tensor/tensor.ts";

export interface LossOptions {
  /** "mean" by default. */
  readonly reduction?: LossReduction;
}

export interface CrossEntropyOptions extends LossOptions {
  /** Where the classes are. By default axis 1, as in PyTorch, or 0 for a single example. */
  readonly axis?: number;
  /** A label that counts for nothing. By default there is none. */
  readonly ignoreIndex?: number;
  readonly labelSmoothing?: number;
}

/** Takes raw scores, and integer labels or class probabilities. A label out of range is an error. */
export function crossEntropy(logits: Tensor, targets: Tensor, options: CrossEntropyOptions = {}): Tensor {
  const {
    axis,
    reduction = "mean",
    ignoreIndex,
    labelSmoothing = 0,
  } = checkOptions("crossEntropy", options, ["reduction", "axis", "ignoreIndex", "labelSmoothing"]);
  return call(ops.crossEntropy, [logits, targets], { axis, reduction, ignoreIndex, labelSmoothing });
}
