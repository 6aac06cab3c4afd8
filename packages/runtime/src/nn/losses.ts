import { type LossReduction, ops } from "@tenspool/compiler";
import { call, checkNumber, checkOptions } from "../ops/call.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { present } from "./parameters.ts";
import { lossOf } from "./stateless.ts";

export interface LossOptions {
  /** "mean" by default. */
  readonly reduction?: LossReduction;
}

export interface NllLossOptions extends LossOptions {
  /** Where the classes are. By default axis 1, as in PyTorch, or 0 for a single example. */
  readonly axis?: number;
  /** A label that counts for nothing. By default there is none. */
  readonly ignoreIndex?: number;
  /** One per class. The mean over labels is then a weighted one. */
  readonly weight?: Tensor;
}

export interface CrossEntropyOptions extends NllLossOptions {
  readonly labelSmoothing?: number;
}

const classOptions = ["reduction", "axis", "ignoreIndex", "weight"] as const;

function classLoss(
  definition: typeof ops.nllLoss,
  scores: Tensor,
  targets: Tensor,
  options: CrossEntropyOptions,
): Tensor {
  const { axis, reduction = "mean", ignoreIndex, labelSmoothing = 0, weight } = options;
  return call(definition, [scores, targets, ...present(weight)], {
    axis,
    reduction,
    ignoreIndex,
    labelSmoothing,
  });
}

/** Takes raw scores, and integer labels or class probabilities. A label out of range is an error. */
export function crossEntropy(logits: Tensor, targets: Tensor, options: CrossEntropyOptions = {}): Tensor {
  checkOptions("crossEntropy", options, [...classOptions, "labelSmoothing"]);
  return classLoss(ops.crossEntropy, logits, targets, options);
}

/** Takes log-probabilities and integer labels. */
export function nllLoss(input: Tensor, labels: Tensor, options: NllLossOptions = {}): Tensor {
  return classLoss(ops.nllLoss, input, labels, checkOptions("nllLoss", options, classOptions));
}

export function mseLoss(input: Tensor, target: Tensor, options: LossOptions = {}): Tensor {
  const { reduction = "mean" } = checkOptions("mseLoss", options, ["reduction"]);
  return call(ops.mseLoss, [input, target], { reduction });
}

export function l1Loss(input: Tensor, target: Tensor, options: LossOptions = {}): Tensor {
  const { reduction = "mean" } = checkOptions("l1Loss", options, ["reduction"]);
  return call(ops.l1Loss, [input, target], { reduction });
}

/** Half the squared error up to `delta`, 1 by default, and a straight line beyond. */
export function huberLoss(
  input: Tensor,
  target: Tensor,
  options: LossOptions & { readonly delta?: number } = {},
): Tensor {
  const { reduction = "mean", delta = 1 } = checkOptions("huberLoss", options, ["reduction", "delta"]);
  return call(ops.huberLoss, [input, target], {
    reduction,
    delta: checkNumber("huberLoss", "delta", delta, 0),
  });
}

/** The Huber loss with a `delta` of `beta`, divided by `beta`. */
export function smoothL1Loss(
  input: Tensor,
  target: Tensor,
  options: LossOptions & { readonly beta?: number } = {},
): Tensor {
  const { reduction = "mean", beta = 1 } = checkOptions("smoothL1Loss", options, ["reduction", "beta"]);
  return call(ops.smoothL1Loss, [input, target], {
    reduction,
    beta: checkNumber("smoothL1Loss", "beta", beta, 0),
  });
}

export interface KlDivOptions {
  /** "mean" by default, as in PyTorch. "batchmean" divides the sum by the first size, which gives the divergence. */
  readonly reduction?: LossReduction | "batchmean";
  /** The target holds log-probabilities too. */
  readonly logTarget?: boolean;
}

/** Takes log-probabilities, and the target's probabilities. */
export function klDiv(input: Tensor, target: Tensor, options: KlDivOptions = {}): Tensor {
  const { reduction = "mean", logTarget = false } = checkOptions("klDiv", options, [
    "reduction",
    "logTarget",
  ]);
  return call(ops.klDiv, [input, target], { reduction, logTarget });
}

export interface BinaryLossOptions extends LossOptions {
  /** Scales each element's loss. */
  readonly weight?: Tensor;
}

/** Takes probabilities. One outside 0 to 1 is an error. */
export function binaryCrossEntropy(input: Tensor, target: Tensor, options: BinaryLossOptions = {}): Tensor {
  const { reduction = "mean", weight } = checkOptions("binaryCrossEntropy", options, ["reduction", "weight"]);
  return call(ops.binaryCrossEntropy, [input, target, ...present(weight)], { reduction });
}

/** Takes raw scores. `posWeight` scales the loss of positive targets. */
export function binaryCrossEntropyWithLogits(
  logits: Tensor,
  target: Tensor,
  options: BinaryLossOptions & { readonly posWeight?: Tensor } = {},
): Tensor {
  checkOptions("binaryCrossEntropyWithLogits", options, ["reduction", "weight", "posWeight"]);
  const { reduction = "mean", weight, posWeight } = options;
  const attrs = { reduction, weighsPositives: present(posWeight).length > 0 };
  return call(ops.binaryCrossEntropyWithLogits, [logits, target, ...present(posWeight, weight)], attrs);
}

export class BCELoss extends lossOf(binaryCrossEntropy) {}
export class BCEWithLogitsLoss extends lossOf(binaryCrossEntropyWithLogits) {}
export class CrossEntropyLoss extends lossOf(crossEntropy) {}
export class HuberLoss extends lossOf(huberLoss) {}
export class KLDivLoss extends lossOf(klDiv) {}
export class L1Loss extends lossOf(l1Loss) {}
export class MSELoss extends lossOf(mseLoss) {}
export class NLLLoss extends lossOf(nllLoss) {}
export class SmoothL1Loss extends lossOf(smoothL1Loss) {}
