import {
  checkDType,
  checkFits,
  checkIntegers,
  checkShape,
  type DType,
  describeValue,
  formatShape,
  invalidArgument,
  ops,
  partOf,
  type Scalar,
  sizeOfShape,
  weakDType,
} from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { apply } from "../dispatch/apply.ts";
import { untracked } from "../dispatch/context.ts";
import { flatten, type HostData } from "../tensor/host-data.ts";
import { Argument, checkTensor } from "../tensor/operand.ts";
import { Size, type SizeLike, shapeAttribute } from "../tensor/size.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions } from "./call.ts";
import { upload } from "./transfer.ts";

export interface CreationOptions {
  readonly dtype?: DType;
  readonly device?: string;
}

export interface TensorOptions extends CreationOptions {
  /** Arranges the values, taken in row-major order. */
  readonly shape?: readonly number[];
}

export function dtypeOption(op: string, { dtype }: CreationOptions, fallback: DType): DType {
  return dtype === undefined ? fallback : checkDType(op, dtype);
}

/** Copies JavaScript data. Numbers give float32, bigints int64, booleans bool, and a typed array its own dtype. */
export function tensor(data: HostData, options: TensorOptions = {}): Tensor {
  const { shape, dtype, device } = checkOptions("tensor", options, ["dtype", "shape", "device"]);
  const flat = flatten(data, dtype === undefined ? undefined : checkDType("tensor", dtype));
  if (shape !== undefined) {
    checkShape("tensor", checkIntegers("tensor", "a shape", shape), flat.dtype);
    if (sizeOfShape(shape) !== sizeOfShape(flat.shape)) {
      throw invalidArgument(
        "tensor",
        `shape ${formatShape(shape)} needs ${sizeOfShape(shape)} values, got ${sizeOfShape(flat.shape)}.`,
      );
    }
  }
  const uploaded = upload({ ...flat, shape: shape ?? flat.shape }, findDevice(device));
  if (dtype === undefined || dtype === flat.dtype) return uploaded;
  const converted = untracked(() => call(ops.astype, [uploaded], { dtype }));
  uploaded.dispose();
  return converted;
}

function fill(op: string, shape: readonly SizeLike[], value: Scalar, options: CreationOptions): Tensor {
  const dtype = dtypeOption(op, checkOptions(op, options, ["dtype", "device"]), weakDType(value, undefined));
  const attrs = { dtype, shape: shapeAttribute(op, shape) };
  checkShape(
    op,
    shape.map((size) => (size instanceof Size ? null : size)),
    dtype,
  );
  return apply(ops.full.op, [new Argument(op, value, partOf(dtype))], attrs, findDevice(options.device))[0];
}

export function full(shape: readonly SizeLike[], value: Scalar, options: CreationOptions = {}): Tensor {
  return fill("full", shape, value, options);
}

export function zeros(shape: readonly SizeLike[], options: CreationOptions = {}): Tensor {
  return fill("zeros", shape, 0, options);
}

export function ones(shape: readonly SizeLike[], options: CreationOptions = {}): Tensor {
  return fill("ones", shape, 1, options);
}

/** Tensors never change, so there is no use in leaving one unset: it holds zeros. */
export function empty(shape: readonly SizeLike[], options: CreationOptions = {}): Tensor {
  return fill("empty", shape, 0, options);
}

function fillLike(op: string, x: Tensor, value: Scalar, options: CreationOptions): Tensor {
  const dtype = dtypeOption(op, checkOptions(op, options, ["dtype", "device"]), checkTensor(op, x).dtype);
  if (options.device !== undefined && findDevice(options.device).name !== x.device) {
    return fill(op, x.shape, value, { dtype, device: options.device });
  }
  return apply(ops.fullLike.op, [x, new Argument(op, value, partOf(dtype))], { dtype })[0];
}

export function fullLike(x: Tensor, value: Scalar, options: CreationOptions = {}): Tensor {
  return fillLike("fullLike", x, value, options);
}

export function zerosLike(x: Tensor, options: CreationOptions = {}): Tensor {
  return fillLike("zerosLike", x, 0, options);
}

export function onesLike(x: Tensor, options: CreationOptions = {}): Tensor {
  return fillLike("onesLike", x, 1, options);
}

export function emptyLike(x: Tensor, options: CreationOptions = {}): Tensor {
  return fillLike("emptyLike", x, 0, options);
}

export interface EyeOptions extends CreationOptions {
  /** By default, as many as rows. */
  readonly columns?: SizeLike;
  /** Which diagonal holds the ones: 0 is the main one, and those above it count up. */
  readonly offset?: number;
}

export function eye(rows: SizeLike, options: EyeOptions = {}): Tensor {
  const {
    columns = rows,
    offset = 0,
    device,
  } = checkOptions("eye", options, ["columns", "offset", "dtype", "device"]);
  const attrs = {
    shape: shapeAttribute("eye", [rows, columns]),
    offset,
    dtype: dtypeOption("eye", options, "float32"),
  };
  return apply(ops.eye.op, [], attrs, findDevice(device))[0];
}

export interface LinspaceOptions extends CreationOptions {
  /** False leaves `stop` out. */
  readonly endpoint?: boolean;
}

/** `count` evenly spaced numbers from `start` to `stop`, in float32 by default. */
export function linspace(
  start: number,
  stop: number,
  count: SizeLike,
  options: LinspaceOptions = {},
): Tensor {
  const { endpoint = true, device } = checkOptions("linspace", options, ["endpoint", "dtype", "device"]);
  const ends = [start, stop].map((value) => new Argument("linspace", value, "float64"));
  const attrs = {
    count: shapeAttribute("linspace", [count])[0],
    endpoint,
    dtype: dtypeOption("linspace", options, "float32"),
  };
  return apply(ops.linspace.op, ends, attrs, findDevice(device))[0];
}

export interface RangeOptions extends CreationOptions {
  readonly step?: number;
}

/** From `start` (or 0) up to `stop`, which is left out. Whole numbers give int64, and others float32. */
export function arange(stop: SizeLike, options?: RangeOptions): Tensor;
export function arange(start: number, stop: number, options?: RangeOptions): Tensor;
export function arange(first: SizeLike, second?: number | RangeOptions, third?: RangeOptions): Tensor {
  if (first instanceof Size) {
    const options = checkOptions("arange", (second ?? {}) as CreationOptions, ["dtype", "device"]);
    const ends = [0, 1].map((value) => new Argument("arange", value, "int64"));
    const attrs = {
      count: shapeAttribute("arange", [first])[0],
      dtype: dtypeOption("arange", options, "int64"),
    };
    return apply(ops.arange.op, ends, attrs, findDevice(options.device ?? first.tensor.device))[0];
  }
  const [start, stop, options = {}] =
    typeof second === "number" ? [first, second, third] : [0, first, second];
  const { step = 1, device } = checkOptions("arange", options, ["step", "dtype", "device"]);
  if (![start, stop, step].every(Number.isFinite) || step === 0) {
    throw invalidArgument(
      "arange",
      `needs finite numbers and a step other than 0, got ${[start, stop, step].map(describeValue).join(", ")}.`,
    );
  }
  const whole = Number.isSafeInteger(start) && Number.isSafeInteger(step);
  const dtype = dtypeOption("arange", options, whole && Number.isInteger(stop) ? "int64" : "float32");
  const count = Math.max(0, Math.ceil((stop - start) / step));
  if (count > 0)
    for (const end of [start, start + (count - 1) * step, start + Math.min(1, count - 1) * step])
      checkFits("arange", end, dtype);
  const ends = [start, step].map((value) => new Argument("arange", value, whole ? "int64" : "float64"));
  return apply(ops.arange.op, ends, { count, dtype }, findDevice(device))[0];
}
