import { checkCount, checkIntegers, invalidArgument, ops } from "@tenspool/compiler";
import { call, checkOptions } from "../ops/call.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { AffineNorm, affineInputs, epsilonOf, type NormLayerOptions, type NormOptions } from "./affine.ts";

/** The sizes of the last axes, or of the last one. */
export type NormalizedShape = number | readonly number[];

const layerOptions = ["epsilon", "affine", "dtype", "device"] as const;

function shapeOf(op: string, shape: NormalizedShape): readonly number[] {
  return checkIntegers(op, "the normalized shape", [shape].flat());
}

export function layerNorm(x: Tensor, shape: NormalizedShape, options: NormOptions = {}): Tensor {
  checkOptions("layerNorm", options, ["weight", "bias", "epsilon"]);
  const attrs = { normalizedShape: shapeOf("layerNorm", shape), epsilon: epsilonOf("layerNorm", options) };
  return call(ops.layerNorm, [x, ...affineInputs(options)], attrs);
}

/** By default, epsilon is the spacing at 1 of the floats that it is computed in. */
export function rmsNorm(x: Tensor, shape: NormalizedShape, options: Omit<NormOptions, "bias"> = {}): Tensor {
  checkOptions("rmsNorm", options, ["weight", "epsilon"]);
  const epsilon = epsilonOf(
    "rmsNorm",
    options,
    checkTensor("rmsNorm", x).dtype === "float64" ? 2 ** -52 : 2 ** -23,
  );
  return call(ops.rmsNorm, [x, ...affineInputs(options)], {
    normalizedShape: shapeOf("rmsNorm", shape),
    epsilon,
  });
}

/** Of [batch, channels, ...], over each example's groups of channels. */
export function groupNorm(x: Tensor, groups: number, options: NormOptions = {}): Tensor {
  checkOptions("groupNorm", options, ["weight", "bias", "epsilon"]);
  return call(ops.groupNorm, [x, ...affineInputs(options)], {
    groups,
    epsilon: epsilonOf("groupNorm", options),
  });
}

export class LayerNorm extends AffineNorm {
  readonly normalizedShape: readonly number[];

  constructor(shape: NormalizedShape, options: NormLayerOptions & { readonly bias?: boolean } = {}) {
    const sizes = shapeOf("LayerNorm", shape);
    super(sizes, checkOptions("LayerNorm", options, [...layerOptions, "bias"]), options.bias);
    this.normalizedShape = sizes;
  }

  forward(x: Tensor): Tensor {
    return layerNorm(x, this.normalizedShape, this.normOptions());
  }
}

export class RMSNorm extends AffineNorm {
  readonly normalizedShape: readonly number[];

  constructor(shape: NormalizedShape, options: NormLayerOptions = {}) {
    const sizes = shapeOf("RMSNorm", shape);
    super(sizes, checkOptions("RMSNorm", options, layerOptions), false);
    this.normalizedShape = sizes;
  }

  forward(x: Tensor): Tensor {
    return rmsNorm(x, this.normalizedShape, { weight: this.weight, epsilon: this.epsilon });
  }
}

export class GroupNorm extends AffineNorm {
  readonly groups: number;

  constructor(groups: number, channels: number, options: NormLayerOptions = {}) {
    super([channels], checkOptions("GroupNorm", options, layerOptions));
    this.groups = checkCount("GroupNorm", "groups", groups);
    if (channels % groups !== 0) {
      throw invalidArgument("GroupNorm", `the channels must divide into ${groups} groups, got ${channels}.`);
    }
  }

  forward(x: Tensor): Tensor {
    return groupNorm(x, this.groups, this.normOptions());
  }
}
