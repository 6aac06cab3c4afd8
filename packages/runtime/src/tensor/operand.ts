import {
  checkFits,
  type DType,
  describeValue,
  invalidArgument,
  isScalar,
  type Scalar,
  weakDType,
} from "@tenspool/compiler";
import type { Device } from "../device/device.ts";
import { argumentLayouts, type Layout } from "./layout.ts";
import { Tensor } from "./tensor.ts";

/** A JavaScript number beside tensors. Eager programs take it by value, so a new one compiles nothing. */
export class Argument {
  readonly layout: Layout;
  readonly value: Scalar;

  constructor(op: string, value: Scalar, dtype: DType) {
    if (!isScalar(value))
      throw invalidArgument(op, `the value must be a number, got ${describeValue(value)}.`);
    checkFits(op, value, dtype);
    this.layout = argumentLayouts[dtype];
    this.value = value;
  }
}

export type Operand = Tensor | Argument;

/** What elementwise ops take. */
export type TensorLike = Tensor | Scalar;

export function checkTensor(op: string, value: unknown): Tensor {
  if (value instanceof Tensor) return value;
  const advice = Array.isArray(value) || ArrayBuffer.isView(value) ? " Make one with tp.tensor()." : "";
  throw invalidArgument(op, `expected a tensor, got ${describeValue(value)}.${advice}`);
}

/** `context` is the dtype of the tensors beside it. */
export function toOperand(op: string, value: TensorLike, context: DType | undefined): Operand {
  return isScalar(value) ? new Argument(op, value, weakDType(value, context)) : checkTensor(op, value);
}

/** Numbers take the dtype of the first tensor among the values. */
export function toOperands(op: string, values: readonly TensorLike[]): Operand[] {
  const context = values.find((value) => value instanceof Tensor)?.dtype;
  return values.map((value) => toOperand(op, value, context));
}

/** Undefined if no operand is a tensor. */
export function commonDevice(op: string, operands: readonly Operand[]): Device | undefined {
  let common: Device | undefined;
  for (const { layout } of operands) {
    common ??= layout.device;
    if (layout.device !== undefined && layout.device !== common) {
      throw invalidArgument(
        op,
        `tensors must be on one device, got ${common?.name} and ${layout.device.name}. Move one with to().`,
      );
    }
  }
  return common;
}
