import { describeValue, invalidArgument } from "../../errors.ts";
import { type DType, isFloat } from "../../types/dtype.ts";
import { compatible, formatShape, promoteSpecs, type Shape, type TensorSpec } from "../../types/shape.ts";

/** The dtype of an op that takes real floats only. */
export function commonFloat(op: string, inputs: readonly TensorSpec[]): DType {
  const wrong = inputs.find(({ dtype }) => !isFloat(dtype));
  if (wrong) throw invalidArgument(op, `needs floats, got ${wrong.dtype}. Convert it with astype().`);
  return promoteSpecs(op, inputs);
}

/** For an optional input such as a bias. */
export function checkParameter(op: string, name: string, shape: Shape | undefined, expected: Shape): void {
  if (shape !== undefined && !compatible(shape, expected)) {
    throw invalidArgument(op, `needs a ${name} ${formatShape(expected)}, got ${formatShape(shape)}.`);
  }
}

export function checkCount(op: string, name: string, value: number, least = 1): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw invalidArgument(op, `${name} must be an integer of at least ${least}, got ${describeValue(value)}.`);
}
