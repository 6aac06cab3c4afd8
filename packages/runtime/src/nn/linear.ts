import { ops } from "@tenspool/compiler";
import { call, checkOptions } from "../ops/call.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Variable } from "../variable.ts";
import { Module } from "./module.ts";
import { type BiasOptions, fanInVariable, present } from "./parameters.ts";

/** `x @ weight.T + bias`, for a weight of shape [out, in]. */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  return call(ops.linear, [x, weight, ...present(bias)], undefined);
}

export type LinearOptions = BiasOptions;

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
