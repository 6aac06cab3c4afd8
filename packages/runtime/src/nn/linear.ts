import { ops } from "@tenspool/compiler";
import { call, checkOptions } from "../ops/call.ts";
import type { CreationOptions } from "../ops/creation.ts";
import { uniform } from "../random.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Variable, variable } from "../variable.ts";
import { Module } from "./module.ts";

/** `x @ weight.T + bias`, for a weight of shape [out, in]. */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  return call(ops.linear, bias === undefined ? [x, weight] : [x, weight, bias], undefined);
}

/** PyTorch's default: uniform within 1 / sqrt(fanIn). */
export function fanInVariable(
  shape: readonly number[],
  fanIn: number,
  { dtype, device }: CreationOptions,
): Variable {
  const high = fanIn > 0 ? 1 / Math.sqrt(fanIn) : 0;
  return variable(uniform(shape, { low: -high, high, dtype, device }));
}

export interface LinearOptions extends CreationOptions {
  /** True by default. */
  readonly bias?: boolean;
}

export class Linear extends Module {
  weight: Variable;
  bias: Variable | undefined;

  constructor(inFeatures: number, outFeatures: number, options: LinearOptions = {}) {
    super();
    const { bias = true } = checkOptions("Linear", options, ["bias", "dtype", "device"]);
    this.weight = fanInVariable([outFeatures, inFeatures], inFeatures, options);
    this.bias = bias ? fanInVariable([outFeatures], inFeatures, options) : undefined;
  }

  forward(x: Tensor): Tensor {
    return linear(x, this.weight, this.bias);
  }
}
