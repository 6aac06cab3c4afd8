import { invalidArgument } from "../errors.ts";
import type { Value } from "../graph/graph.ts";
import { type DType, isInteger, widenHalf } from "../types/dtype.ts";
import { broadcastShapes, formatShape, normalizeAxis, type TensorSpec } from "../types/shape.ts";
import { partwise } from "./complex.ts";
import { composite, type Emitter, firstDType, primitive } from "./define.ts";
import { check } from "./effects.ts";
import { add, greaterEqual, less, logicalAnd, where } from "./elementwise/index.ts";
import { broadcastTo, convert, reshape } from "./views.ts";

/** Indices are int64 and in range. The table has their rank, and broadcasts to them but for `axis`. */
export const gather: Emitter<{ axis: number }> = primitive({
  name: "gather",
  arity: 2,
  batch: ({ inputs, attrs: { axis } }) => [gather(inputs, { axis: axis + 1 })],
  complex: partwise(() => gather),
  dtypes: firstDType,
  shapes: ([, indices]) => [indices],
  gradient: ({ inputs: [table, indices], cotangents: [g], attrs: { axis } }) => [
    scatter([g, indices], { axis, shape: table.shape }),
    null,
  ],
  lower: (to, [table, indices], { axis }) => [to.gather(table, indices, axis)],
});

/** `gather`, with indices that broadcast against the table on the other axes. */
export function gatherBroadcast(table: Value, indices: Value, axis: number): Value {
  const shape = broadcastShapes("gather", [table.shape.with(axis, 1), indices.shape]);
  return gather([table, broadcastTo([indices], { shape })], { axis });
}

/** Zeros of `shape`, with each value added where `gather` would have read it. */
export const scatter: Emitter<{ axis: number; shape: readonly number[] }> = primitive({
  name: "scatter",
  arity: 2,
  batch: ({ inputs, size, attrs: { axis, shape } }) => [
    scatter(inputs, { axis: axis + 1, shape: [size, ...shape] }),
  ],
  complex: partwise(() => scatter),
  dtypes: firstDType,
  shapes: (_, { shape }) => [shape],
  gradient: ({ inputs: [, indices], cotangents: [g], attrs: { axis } }) => [
    gather([g, indices], { axis }),
    null,
  ],
  lower(to, [values, indices], { axis, shape }) {
    const result = to.zeros(widenHalf(values.dtype), shape);
    to.scatterAdd(result, indices, to.convert(values, result.dtype), axis);
    return [to.convert(result, values.dtype)];
  },
});

export function checkIndexDType(op: string, what: string, { dtype }: TensorSpec): void {
  if (!isInteger(dtype)) {
    throw invalidArgument(op, `${what} must be integers, got ${dtype}. Make them with { dtype: "int32" }.`);
  }
}

/** Fails for an index out of range, and counts negative ones from the end. */
export function checkedIndices(op: string, given: Value, size: number): Value {
  const indices = convert(given, "int64");
  const inRange = logicalAnd(
    greaterEqual(indices, given.dtype === "uint64" ? 0 : -size),
    less(indices, size),
  );
  const after = ` is out of range for size ${size}.`;
  const checked = check([inRange, indices], { code: "OutOfRange", message: `${op}: index `, after });
  return where(less(checked, 0), add(checked, size), checked);
}

function indexedDType(op: string): (inputs: readonly TensorSpec[]) => DType[] {
  return ([table, indices]) => {
    checkIndexDType(op, "indices", indices);
    return [table.dtype];
  };
}

export const take = composite<{ axis: number }>({
  name: "take",
  defaults: { axis: 0 },
  arity: 2,
  dtypes: indexedDType("take"),
  shapes: ([table, indices], { axis }) => [
    table.toSpliced(normalizeAxis("take", axis, table.length), 1, ...indices),
  ],
  decompose([table, indices], attrs, [{ shape }]) {
    const axis = normalizeAxis("take", attrs.axis, table.rank);
    const count = indices.shape.reduce((product, size) => product * size, 1);
    const checked = checkedIndices("take", indices, table.shape[axis]);
    const line = reshape([checked], { shape: table.shape.map((_, each) => (each === axis ? count : 1)) });
    return [reshape([gatherBroadcast(table, line, axis)], { shape })];
  },
});

export const takeAlongAxis = composite<{ axis: number }>({
  name: "takeAlongAxis",
  defaults: { axis: -1 },
  arity: 2,
  dtypes: indexedDType("takeAlongAxis"),
  shapes([table, indices], attrs) {
    if (table.length !== indices.length) {
      const got = `${formatShape(table)} and ${formatShape(indices)}`;
      throw invalidArgument("takeAlongAxis", `the tensor and its indices must have one rank, got ${got}.`);
    }
    const axis = normalizeAxis("takeAlongAxis", attrs.axis, table.length);
    return [broadcastShapes("takeAlongAxis", [table.with(axis, 1), indices])];
  },
  decompose([table, indices], attrs) {
    const axis = normalizeAxis("takeAlongAxis", attrs.axis, table.rank);
    const checked = checkedIndices("takeAlongAxis", indices, table.shape[axis]);
    return [gatherBroadcast(table, checked, axis)];
  },
});
