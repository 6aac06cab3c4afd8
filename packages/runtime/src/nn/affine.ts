import { checkNumber } from "../ops/call.ts";
import { type CreationOptions, ones, onesLike, zeros } from "../ops/creation.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Variable, variable } from "../variable.ts";
import { Module } from "./module.ts";
import { placement, present } from "./parameters.ts";

export interface NormOptions {
  readonly weight?: Tensor;
  readonly bias?: Tensor;
  /** Added to the variance. 1e-5 by default. */
  readonly epsilon?: number;
}

export interface NormLayerOptions extends CreationOptions {
  readonly epsilon?: number;
  /** Whether it learns a scale and a shift. True by default. */
  readonly affine?: boolean;
}

/** The ops take a bias only after a weight. */
export function affineInputs({ weight, bias }: NormOptions): Tensor[] {
  return present(weight ?? (bias && onesLike(bias)), bias);
}

export function epsilonOf(op: string, { epsilon }: Pick<NormOptions, "epsilon">, fallback = 1e-5): number {
  return checkNumber(op, "epsilon", epsilon ?? fallback, 0);
}

/** What the normalising layers have in common: a scale of ones and a shift of zeros, both optional. */
export abstract class AffineNorm extends Module {
  weight: Variable | undefined;
  bias: Variable | undefined;
  readonly epsilon: number | undefined;

  protected constructor(shape: readonly number[], options: NormLayerOptions, shifts = true) {
    super();
    const { affine = true, epsilon } = options;
    this.weight = affine ? variable(ones(shape, placement(options))) : undefined;
    this.bias = affine && shifts ? variable(zeros(shape, placement(options))) : undefined;
    this.epsilon = epsilon;
  }

  protected normOptions(): NormOptions {
    return { weight: this.weight, bias: this.bias, epsilon: this.epsilon };
  }
}
