import type { Value } from "../graph/graph.ts";
import { type DType, isInexact } from "../types/dtype.ts";
import type { Dim, Shape } from "../types/shape.ts";
import { iota } from "./constants.ts";
import { composite, firstShape } from "./define.ts";
import { add, div, equal, floor, mul, sub, where } from "./elementwise/index.ts";
import { broadcastTo, convert } from "./views.ts";

/** The second input, a scalar, in the shape of the first. */
export const fullLike = composite<{ dtype: DType }>({
  name: "fullLike",
  arity: 2,
  dtypes: (_, { dtype }) => [dtype],
  shapes: firstShape,
  gradient: "blocked",
  decompose: ([like, value], { dtype }) => [spread(value, dtype, like.shape)],
});

/** The input, a scalar, in a shape. */
export const full = composite<{ dtype: DType; shape: Shape }>({
  name: "full",
  dtypes: (_, { dtype }) => [dtype],
  shapes: (_, { shape }) => [shape],
  gradient: "blocked",
  decompose: ([value], _, [{ dtype, shape }]) => [spread(value, dtype, shape)],
});

function spread(value: Value, dtype: DType, shape: readonly number[]): Value {
  return convert(broadcastTo([value], { shape }), dtype);
}

/** The inputs are the start and the step. */
export const arange = composite<{ count: Dim; dtype: DType }>({
  name: "arange",
  arity: 2,
  dtypes: (_, { dtype }) => [dtype],
  shapes: (_, { count }) => [[count]],
  gradient: "blocked",
  decompose: ([start, step], { dtype }, [{ shape }]) => [
    convert(add(mul(iota([], { shape }), step), start), dtype),
  ],
});

/** The inputs are the two ends, in float64. Integers round down, as in NumPy. */
export const linspace = composite<{ count: Dim; endpoint: boolean; dtype: DType }>({
  name: "linspace",
  arity: 2,
  defaults: { endpoint: true, dtype: "float32" },
  dtypes: (_, { dtype }) => [dtype],
  shapes: (_, { count }) => [[count]],
  gradient: "blocked",
  decompose([start, stop], { endpoint }, [{ dtype, shape }]) {
    const steps = Math.max(1, endpoint ? shape[0] - 1 : shape[0]);
    const position = iota([], { shape });
    const values = where(
      equal(position, steps),
      stop,
      add(mul(position, div(sub(stop, start), steps)), start),
    );
    return [convert(isInexact(dtype) ? values : floor(values), dtype)];
  },
});
