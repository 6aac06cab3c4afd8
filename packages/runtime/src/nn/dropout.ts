import { formatShape, invalidArgument, ops } from "@tenspool/compiler";
import { call, checkNumber, checkOptions } from "../ops/call.ts";
import { checkTensor } from "../tensor/operand.ts";
import { sizesOf } from "../tensor/size.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { keepMask } from "./keep-mask.ts";
import { Module } from "./module.ts";

export interface DropoutOptions {
  /** With false, the input passes unchanged. True by default. */
  readonly training?: boolean;
}

type Drop = (x: Tensor, probability?: number, options?: DropoutOptions) => Tensor;

/** The last `dims` axes share their fate. */
function dropping(op: string, dims: number): Drop {
  return (x, probability = 0.5, options = {}) => {
    const { training = true } = checkOptions(op, options, ["training"]);
    checkTensor(op, x);
    if (checkNumber(op, "the probability", probability, 0, 1) === 0 || !training)
      return call(ops.identity, [x], undefined);
    if (dims > 0 && x.rank !== dims + 1 && x.rank !== dims + 2) {
      throw invalidArgument(
        op,
        `needs a tensor of rank ${dims + 1} or ${dims + 2}, got ${formatShape(x.layout.shape)}.`,
      );
    }
    const shape = sizesOf(x).fill(1, x.rank - dims);
    return call(ops.dropout, [x, keepMask(shape, probability, x.device)], { probability });
  };
}

/** Zeroes each element with a probability, 0.5 by default, and scales the others up to keep the mean. */
export const dropout = dropping("dropout", 0);
/** The same for whole channels of [batch, channels, length]. */
export const dropout1d = dropping("dropout1d", 1);
/** The same for whole channels of [batch, channels, height, width]. */
export const dropout2d = dropping("dropout2d", 2);

export class Dropout extends Module {
  readonly probability: number;
  protected readonly drop: Drop = dropout;

  constructor(probability = 0.5) {
    super();
    this.probability = checkNumber("Dropout", "the probability", probability, 0, 1);
  }

  forward(x: Tensor): Tensor {
    return this.drop(x, this.probability, { training: this.training });
  }
}

export class Dropout1d extends Dropout {
  protected override readonly drop = dropout1d;
}

export class Dropout2d extends Dropout {
  protected override readonly drop = dropout2d;
}
