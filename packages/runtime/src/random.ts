import { type DType, describeValue, invalidArgument, type Op, ops } from "@tenspool/compiler";
import { findDevice } from "./device/device.ts";
import { apply } from "./dispatch/apply.ts";
import { call, checkNumber, checkOptions } from "./ops/call.ts";
import { type CreationOptions, dtypeOption } from "./ops/creation.ts";
import { less } from "./ops/elementwise.ts";
import { astype, broadcastTo, take } from "./ops/manipulation.ts";
import { randomState, reseed } from "./random-state.ts";
import { checkTensor } from "./tensor/operand.ts";
import { type SizeLike, shapeAttribute, sizeOf, sizesOf } from "./tensor/size.ts";
import { Tensor } from "./tensor/tensor.ts";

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

/** The integers below a count in random order, or the entries of a tensor along its first axis. */
export function permutation(of: SizeLike | Tensor, options: CreationOptions = {}): Tensor {
  checkOptions("random.permutation", options, ["dtype", "device"]);
  if (of instanceof Tensor) return take(of, permutation(sizeOf(of, 0), { device: of.device, ...options }));
  return draw(ops.permutation, [of], options, "int64", {});
}

/** True with a probability, which broadcasts to the shape. By default that is its own, and the dtype is bool. */
export function bernoulli(
  probability: number | Tensor,
  shape?: readonly SizeLike[],
  options: CreationOptions = {},
): Tensor {
  const op = "random.bernoulli";
  const dtype = dtypeOption(op, checkOptions(op, options, ["dtype", "device"]), "bool");
  let outcomes: Tensor;
  if (probability instanceof Tensor) {
    const spread = shape === undefined ? probability : broadcastTo(probability, shape);
    const precision = spread.dtype === "float64" ? "float64" : "float32";
    outcomes = less(
      uniform(sizesOf(spread), { dtype: precision, device: options.device ?? spread.device }),
      spread,
    );
  } else {
    checkNumber(op, "the probability", probability, 0, 1);
    outcomes = less(
      uniform(shapeAttribute(op, shape ?? []) as SizeLike[], { device: options.device }),
      probability,
    );
  }
  return dtype === "bool" ? outcomes : astype(outcomes, dtype);
}

export interface CategoricalOptions {
  /** Draws so many for each row, with replacement, on a new last axis. */
  readonly count?: SizeLike;
}

/** An int64 class for each row of logits `[..., classes]`, with the probabilities of their softmax. */
export function categorical(logits: Tensor, options: CategoricalOptions = {}): Tensor {
  const op = "random.categorical";
  const { count } = checkOptions(op, options, ["count"]);
  const rows = sizesOf(checkTensor(op, logits)).slice(0, -1);
  const shape = shapeAttribute(op, count === undefined ? rows : [...rows, count]) as SizeLike[];
  return call(ops.classAt, [logits, uniform(shape, { dtype: "float64", device: logits.device })], undefined);
}
