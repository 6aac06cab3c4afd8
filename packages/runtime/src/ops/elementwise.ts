import { type Elementwise, ops, type TensorSpec } from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { apply } from "../dispatch/apply.ts";
import { checkTensor, type Operand, type TensorLike, toOperand } from "../tensor/operand.ts";
import { Tensor } from "../tensor/tensor.ts";

/** Numbers take the dtype in which the op works on the tensors beside them. */
function withNumbers(
  definition: Elementwise,
  values: readonly TensorLike[],
  leading: readonly Operand[] = [],
): Tensor {
  const specs: TensorSpec[] = [];
  for (const value of values) if (value instanceof Tensor) specs.push(value.layout);
  const dtype = definition.scalarContext(specs);
  const operands = [...leading, ...values.map((value) => toOperand(definition.op.name, value, dtype))];
  return apply(
    definition.op,
    operands,
    undefined,
    specs.length + leading.length > 0 ? undefined : findDevice(undefined),
  )[0];
}

function unary(definition: Elementwise<1>): (x: TensorLike) => Tensor {
  const { op } = definition;
  return (x) =>
    x instanceof Tensor ? apply(op, [x], undefined)[0] : withNumbers(definition as Elementwise, [x]);
}

function binary(definition: Elementwise<2>): (a: TensorLike, b: TensorLike) => Tensor {
  const { op } = definition;
  return (a, b) =>
    a instanceof Tensor && b instanceof Tensor
      ? apply(op, [a, b], undefined)[0]
      : withNumbers(definition as Elementwise, [a, b]);
}

export const abs = unary(ops.abs);
export const bitwiseNot = unary(ops.bitwiseNot);
/** Real numbers stay as they are. */
export const conj = unary(ops.conj);
export const cos = unary(ops.cos);
export const exp = unary(ops.exp);
export const floor = unary(ops.floor);
export const isNan = unary(ops.isNan);
export const log = unary(ops.log);
export const log1p = unary(ops.log1p);
export const logicalNot = unary(ops.logicalNot);
export const neg = unary(ops.neg);
export const relu = unary(ops.relu);
export const rsqrt = unary(ops.rsqrt);
export const sigmoid = unary(ops.sigmoid);
export const sign = unary(ops.sign);
export const sin = unary(ops.sin);
export const sqrt = unary(ops.sqrt);
export const square = unary(ops.square);
export const tanh = unary(ops.tanh);

export const add = binary(ops.add);
export const bitwiseAnd = binary(ops.bitwiseAnd);
export const bitwiseOr = binary(ops.bitwiseOr);
export const bitwiseXor = binary(ops.bitwiseXor);
/** True division: integers give float32. */
export const div = binary(ops.div);
export const equal = binary(ops.equal);
export const greater = binary(ops.greater);
export const greaterEqual = binary(ops.greaterEqual);
export const hypot = binary(ops.hypot);
export const leftShift = binary(ops.leftShift);
export const less = binary(ops.less);
export const lessEqual = binary(ops.lessEqual);
export const logicalAnd = binary(ops.logicalAnd);
export const logicalOr = binary(ops.logicalOr);
export const logicalXor = binary(ops.logicalXor);
export const maximum = binary(ops.maximum);
export const minimum = binary(ops.minimum);
export const mul = binary(ops.mul);
export const notEqual = binary(ops.notEqual);
export const remainder = binary(ops.remainder);
export const rightShift = binary(ops.rightShift);
export const sub = binary(ops.sub);

const power = binary(ops.pow);

export function pow(base: TensorLike, exponent: TensorLike): Tensor {
  // The commonest power is many times faster as a product, and exactly the same.
  return exponent === 2 && base instanceof Tensor && base.dtype !== "bool"
    ? square(base)
    : power(base, exponent);
}

/** Takes from `a` where the condition is true, and from `b` elsewhere. */
export function where(condition: Tensor, a: TensorLike, b: TensorLike): Tensor {
  return withNumbers(ops.where as Elementwise, [a, b], [checkTensor("where", condition)]);
}
