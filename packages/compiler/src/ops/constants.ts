import type { Value } from "../graph/graph.ts";
import { constantView, rowMajorView } from "../lowering/view.ts";
import type { DType } from "../types/dtype.ts";
import { isScalar, type Scalar, weakDType } from "../types/scalar.ts";
import { promoteSpecs, type Shape } from "../types/shape.ts";
import { primitive } from "./define.ts";

export const constant = primitive<{ value: Scalar; dtype: DType; shape: Shape }>({
  name: "constant",
  dtypes: (_, { dtype }) => [dtype],
  shapes: (_, { shape }) => [shape],
  gradient: "blocked",
  lower: (_to, _inputs, { value }, [{ dtype, shape }]) => [constantView(value, dtype, shape)],
});

/** 0, 1, 2, ... in row-major order. */
export const iota = primitive<{ shape: Shape }>({
  name: "iota",
  dtypes: () => ["int64"],
  shapes: (_, { shape }) => [shape],
  gradient: "blocked",
  lower: (_to, _inputs, _attrs, [{ shape }]) => [rowMajorView({ kind: "index" }, "int64", shape)],
});

export function filled(value: Scalar, dtype: DType, shape: readonly number[] = []): Value {
  return constant([], { value, dtype, shape });
}

/** Each element's coordinate along one axis, in a shape that broadcasts to `shape`. */
export function coordinates(shape: readonly number[], axis: number): Value {
  return iota([], { shape: shape.map((size, each) => (each === axis ? size : 1)) });
}

/** Makes constants of the scalars, in the dtype of the values beside them. */
export function asValues(op: string, operands: readonly (Value | Scalar)[]): Value[] {
  const specs = operands.flatMap((operand) => (isScalar(operand) ? [] : [operand.spec]));
  const context = specs.length > 0 ? promoteSpecs(op, specs) : undefined;
  return operands.map((operand) =>
    isScalar(operand) ? filled(operand, weakDType(operand, context)) : operand,
  );
}

export function isConstant({ node }: Value, scalar: Scalar): boolean {
  return node?.op === constant.op && Object.is((node.attrs as { value: Scalar }).value, scalar);
}
