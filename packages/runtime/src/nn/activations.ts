import { describeValue, invalidArgument, ops } from "@tenspool/compiler";
import { call, checkOptions, numberOptions } from "../ops/call.ts";
import { type CreationOptions, full } from "../ops/creation.ts";
import { relu, sigmoid, tanh } from "../ops/elementwise.ts";
import { type AxisOptions, logSoftmax, softmax } from "../ops/reductions.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Variable, variable } from "../variable.ts";
import { Module } from "./module.ts";
import { placement } from "./parameters.ts";
import { layerOf } from "./stateless.ts";

type Definition<Attrs> = Parameters<typeof call<Attrs>>[0];

function plain(definition: Definition<void>): (x: Tensor) => Tensor {
  return (x) => call(definition, [x], undefined);
}

function tunable<Name extends string>(
  definition: Definition<Record<Name, number>>,
  defaults: Record<Name, number>,
): (x: Tensor, options?: Partial<Record<Name, number>>) => Tensor {
  return (x, options = {}) => call(definition, [x], numberOptions(definition.op.name, options, defaults));
}

export function gelu(x: Tensor, options: { readonly approximate?: "none" | "tanh" } = {}): Tensor {
  const { approximate = "none" } = checkOptions("gelu", options, ["approximate"]);
  if (approximate !== "none" && approximate !== "tanh") {
    throw invalidArgument("gelu", `approximate must be "none" or "tanh", got ${describeValue(approximate)}.`);
  }
  return call(approximate === "tanh" ? ops.geluTanh : ops.gelu, [x], undefined);
}

export const silu = plain(ops.silu);
export const mish = plain(ops.mish);
export const selu = plain(ops.selu);
export const softsign = plain(ops.softsign);
export const logSigmoid = plain(ops.logSigmoid);
export const hardsigmoid = plain(ops.hardsigmoid);
export const hardswish = plain(ops.hardswish);
export const leakyRelu = tunable(ops.leakyRelu, { negativeSlope: 0.01 });
export const elu = tunable(ops.elu, { alpha: 1 });
export const celu = tunable(ops.celu, { alpha: 1 });
export const softplus = tunable(ops.softplus, { beta: 1, threshold: 20 });
export const hardtanh = tunable(ops.hardtanh, { min: -1, max: 1 });

export function relu6(x: Tensor): Tensor {
  return hardtanh(x, { min: 0, max: 6 });
}

/** The first half of an axis, the last by default, times the sigmoid of the second half. */
export function glu(x: Tensor, options: AxisOptions = {}): Tensor {
  return call(ops.glu, [x], { axis: checkOptions("glu", options, ["axis"]).axis ?? -1 });
}

/** A leaky ReLU with one slope, or one for each channel on axis 1. */
export function prelu(x: Tensor, weight: Tensor): Tensor {
  return call(ops.prelu, [x, weight], undefined);
}

export class PReLU extends Module {
  weight: Variable;

  constructor(slopes = 1, options: CreationOptions & { readonly init?: number } = {}) {
    super();
    const { init = 0.25, dtype = "float32" } = checkOptions("PReLU", options, ["init", "dtype", "device"]);
    this.weight = variable(full([slopes], init, { ...placement(options), dtype }));
  }

  forward(x: Tensor): Tensor {
    return prelu(x, this.weight);
  }
}

export class CELU extends layerOf(celu) {}
export class ELU extends layerOf(elu) {}
export class GELU extends layerOf(gelu) {}
export class GLU extends layerOf(glu) {}
export class Hardsigmoid extends layerOf(hardsigmoid) {}
export class Hardswish extends layerOf(hardswish) {}
export class Hardtanh extends layerOf(hardtanh) {}
export class LeakyReLU extends layerOf(leakyRelu) {}
export class LogSigmoid extends layerOf(logSigmoid) {}
export class LogSoftmax extends layerOf(logSoftmax) {}
export class Mish extends layerOf(mish) {}
export class ReLU extends layerOf(relu) {}
export class ReLU6 extends layerOf(relu6) {}
export class SELU extends layerOf(selu) {}
export class Sigmoid extends layerOf(sigmoid) {}
export class SiLU extends layerOf(silu) {}
export class Softmax extends layerOf(softmax) {}
export class Softplus extends layerOf(softplus) {}
export class Softsign extends layerOf(softsign) {}
export class Tanh extends layerOf(tanh) {}
