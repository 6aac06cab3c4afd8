import { ops, type PerAxis } from "@tenspool/compiler";
import { call, checkOptions, copied } from "../ops/call.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { layerOf } from "./stateless.ts";

export interface PoolOptions {
  /** By default the kernel's size. */
  readonly stride?: PerAxis;
  readonly padding?: PerAxis;
  /** Keeps a last window that is only partly filled. */
  readonly ceilMode?: boolean;
}

export interface MaxPoolOptions extends PoolOptions {
  readonly dilation?: PerAxis;
}

export interface AvgPoolOptions extends PoolOptions {
  /** Whether the padding's zeros count toward the average. True by default. */
  readonly countIncludePad?: boolean;
}

type AnyOptions = MaxPoolOptions & AvgPoolOptions;
type Pool<Options> = (x: Tensor, kernelSize: PerAxis, options?: Options) => Tensor;

function pool(definition: typeof ops.maxPool1d, own: keyof AnyOptions): Pool<AnyOptions> {
  return (x, kernelSize, options = {}) => {
    checkOptions(definition.op.name, options, ["stride", "padding", "ceilMode", own]);
    return call(definition, [x], {
      kernelSize: copied(kernelSize),
      stride: copied(options.stride),
      padding: copied(options.padding ?? 0),
      dilation: copied(options.dilation ?? 1),
      ceilMode: options.ceilMode ?? false,
      countIncludePad: options.countIncludePad ?? true,
    });
  };
}

function adaptivePool(definition: typeof ops.adaptiveMaxPool1d): (x: Tensor, outputSize: PerAxis) => Tensor {
  return (x, outputSize) => call(definition, [x], { outputSize: copied(outputSize) });
}

export const maxPool1d: Pool<MaxPoolOptions> = pool(ops.maxPool1d, "dilation");
export const maxPool2d: Pool<MaxPoolOptions> = pool(ops.maxPool2d, "dilation");
export const avgPool1d: Pool<AvgPoolOptions> = pool(ops.avgPool1d, "countIncludePad");
export const avgPool2d: Pool<AvgPoolOptions> = pool(ops.avgPool2d, "countIncludePad");
export const adaptiveMaxPool1d = adaptivePool(ops.adaptiveMaxPool1d);
export const adaptiveMaxPool2d = adaptivePool(ops.adaptiveMaxPool2d);
export const adaptiveAvgPool1d = adaptivePool(ops.adaptiveAvgPool1d);
export const adaptiveAvgPool2d = adaptivePool(ops.adaptiveAvgPool2d);

export class MaxPool1d extends layerOf(maxPool1d) {}
export class MaxPool2d extends layerOf(maxPool2d) {}
export class AvgPool1d extends layerOf(avgPool1d) {}
export class AvgPool2d extends layerOf(avgPool2d) {}
export class AdaptiveMaxPool1d extends layerOf(adaptiveMaxPool1d) {}
export class AdaptiveMaxPool2d extends layerOf(adaptiveMaxPool2d) {}
export class AdaptiveAvgPool1d extends layerOf(adaptiveAvgPool1d) {}
export class AdaptiveAvgPool2d extends layerOf(adaptiveAvgPool2d) {}
