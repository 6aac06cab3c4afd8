import type { DType } from "../types/dtype.ts";
import type { Dim } from "../types/shape.ts";
import { iota } from "./constants.ts";
import { composite, firstShape } from "./define.ts";
import { add, mul } from "./elementwise/index.ts";
import { broadcastTo, convert } from "./views.ts";

/** The second input, a scalar, in the shape of the first. */
export const fullLike = composite({
  name: "fullLike",
  dtypes: ([, value]) => [value.dtype],
  shapes: firstShape,
  gradient: "blocked",
  decompose: ([like, value]) => [broadcastTo([value], { shape: like.shape })],
});

/** The inputs are the start and the step. */
export const arange = composite<{ count: Dim; dtype: DType }>({
  name: "arange",
  dtypes: (_, { dtype }) => [dtype],
  shapes: (_, { count }) => [[count]],
  gradient: "blocked",
  decompose: ([start, step], { dtype }, [{ shape }]) => [
    convert(add(mul(iota([], { shape }), step), start), dtype),
  ],
});
