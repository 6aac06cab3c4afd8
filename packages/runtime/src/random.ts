import { type DType, describeValue, invalidArgument, type Op, ops } from "@tenspool/compiler";
import { findDevice } from "./device/device.ts";
import { apply } from "./dispatch/apply.ts";
import { checkNumber, checkOptions } from "./ops/call.ts";
import { type CreationOptions, dtypeOption } from "./ops/creation.ts";
import { randomState, reseed } from "./random-state.ts";
import { type SizeLike, shapeAttribute } from "./tensor/size.ts";
import type { Tensor } from "./tensor/tensor.ts";

function toBigInt(op: string, name: string, value: number | bigint): bigint {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return BigInt(value);
  throw invalidArgument(op, `${name} must be an integer, got ${describeValue(value)}.`);
}

/** Makes the numbers that follow repeatable, and the same on every device. */
export function seed(value: number | bigint): void {
  reseed(toBigInt("random.seed", "the seed", value));
}

function draw<Extra>(
  { op }: { readonly op: Op<Extra & { shape: readonly (number | null)[]; dtype: DType }> },
  shape: readonly SizeLike[],
  options: CreationOptions,
  fallback: DType,
  extra: Extra,
): Tensor {
  const attrs = {
    shape: shapeAttribute(op.name, shape),
    dtype: dtypeOption(op.name, options, fallback),
    ...extra,
  };
  return apply(op, [randomState(findDevice(options.device))], attrs)[0];
}

export interface UniformOptions extends CreationOptions {
  readonly low?: number;
  readonly high?: number;
}

/** From 0 up to 1 by default. */
export function uniform(shape: readonly SizeLike[], options: UniformOptions = {}): Tensor {
  const op = "random.uniform";
  const { low = 0, high = 1 } = checkOptions(op, options, ["low", "high", "dtype", "device"]);
  return draw(ops.uniform, shape, options, "float32", {
    low: checkNumber(op, "low", low),
    high: checkNumber(op, "high", high, low),
  });
}

export interface NormalOptions extends CreationOptions {
  readonly mean?: number;
  readonly std?: number;
}

export function normal(shape: readonly SizeLike[], options: NormalOptions = {}): Tensor {
  const op = "random.normal";
  const { mean = 0, std = 1 } = checkOptions(op, options, ["mean", "std", "dtype", "device"]);
  return draw(ops.normal, shape, options, "float32", {
    mean: checkNumber(op, "mean", mean),
    std: checkNumber(op, "std", std, 0),
  });
}

/** From `low` up to `high`, which is left out. int64 by default. */
export function integers(
  low: number | bigint,
  high: number | bigint,
  shape: readonly SizeLike[],
  options: CreationOptions = {},
): Tensor {
  const op = "random.integers";
  checkOptions(op, options, ["dtype", "device"]);
  return draw(ops.integers, shape, options, "int64", {
    low: toBigInt(op, "low", low),
    high: toBigInt(op, "high", high),
  });
}
