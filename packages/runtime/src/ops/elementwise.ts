import { type Elementwise, ops, promoteSpecs, ranges, type TensorSpec } from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { apply } from "../dispatch/apply.ts";
import { checkTensor, type Operand, type TensorLike, toOperand, toOperands } from "../tensor/operand.ts";
import { Tensor } from "../tensor/tensor.ts";
import { checkOptions } from "./call.ts";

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
export const acos = unary(ops.acos);
export const acosh = unary(ops.acosh);
export const angle = unary(ops.angle);
export const asin = unary(ops.asin);
export const asinh = unary(ops.asinh);
export const atan = unary(ops.atan);
export const atanh = unary(ops.atanh);
export const bitwiseNot = unary(ops.bitwiseNot);
export const ceil = unary(ops.ceil);
/** Real numbers stay as they are. */
export const conj = unary(ops.conj);
export const cos = unary(ops.cos);
export const cosh = unary(ops.cosh);
export const erf = unary(ops.erf);
export const erfc = unary(ops.erfc);
export const exp = unary(ops.exp);
export const expm1 = unary(ops.expm1);
export const floor = unary(ops.floor);
// biome-ignore lint/suspicious/noShadowRestrictedNames: it is the name in NumPy and PyTorch.
export const isFinite = unary(ops.isFinite);
export const isInf = unary(ops.isInf);
export const isNan = unary(ops.isNan);
export const log = unary(ops.log);
export const log10 = unary(ops.log10);
export const log1p = unary(ops.log1p);
export const log2 = unary(ops.log2);
export const logicalNot = unary(ops.logicalNot);
export const neg = unary(ops.neg);
export const positive = unary(ops.positive);
export const reciprocal = unary(ops.reciprocal);
export const relu = unary(ops.relu);
/** Halves go to the even neighbour. */
export const round = unary(ops.round);
export const rsqrt = unary(ops.rsqrt);
export const sigmoid = unary(ops.sigmoid);
export const sign = unary(ops.sign);
export const signBit = unary(ops.signBit);
export const sin = unary(ops.sin);
export const sinh = unary(ops.sinh);
export const sqrt = unary(ops.sqrt);
export const square = unary(ops.square);
export const tan = unary(ops.tan);
export const tanh = unary(ops.tanh);
export const trunc = unary(ops.trunc);

export const add = binary(ops.add);
export const atan2 = binary(ops.atan2);
export const bitwiseAnd = binary(ops.bitwiseAnd);
export const bitwiseOr = binary(ops.bitwiseOr);
export const bitwiseXor = binary(ops.bitwiseXor);
export const copySign = binary(ops.copySign);
/** True division: integers give float32. */
export const div = binary(ops.div);
/** Where the divisor is 0, so are the result and its gradients. */
export const divNoNan = binary(ops.divNoNan);
export const equal = binary(ops.equal);
export const floorDivide = binary(ops.floorDivide);
export const greater = binary(ops.greater);
export const greaterEqual = binary(ops.greaterEqual);
export const hypot = binary(ops.hypot);
export const leftShift = binary(ops.leftShift);
export const less = binary(ops.less);
export const lessEqual = binary(ops.lessEqual);
export const logAddExp = binary(ops.logAddExp);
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

/** The next float after `from` in the direction of `to`. */
export function nextAfter(from: TensorLike, to: TensorLike): Tensor {
  return apply(ops.nextAfter.op, toOperands("nextAfter", [from, to]), undefined)[0];
}

export interface ClipOptions {
  readonly min?: TensorLike;
  readonly max?: TensorLike;
}

/** Takes `{ min, max }` or the two bounds. Where `min` is above `max`, the result is `max`. */
export function clip(
  x: Tensor,
  ...bounds: [options?: ClipOptions] | [min: TensorLike, max: TensorLike]
): Tensor {
  const options = bounds.length === 2 ? { min: bounds[0], max: bounds[1] } : (bounds[0] ?? {});
  const { min, max } = checkOptions("clip", options, ["min", "max"]);
  // An open end is the limit of the result's dtype.
  const given = toOperands("clip", [checkTensor("clip", x), min ?? x, max ?? x]);
  const dtype = promoteSpecs(
    "clip",
    given.map((operand) => operand.layout),
  );
  const [least, greatest] = dtype === "bool" ? [false, true] : ranges[dtype];
  return withNumbers(ops.clip as Elementwise, [x, min ?? least, max ?? greatest]);
}
