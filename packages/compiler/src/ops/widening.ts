import type { Value } from "../graph/graph.ts";
import type { Composite } from "../graph/op.ts";
import { isHalf, widenHalf } from "../types/dtype.ts";
import type { ConcreteSpec } from "../types/shape.ts";
import { convert } from "./views.ts";

export function widen(value: Value): Value {
  return isHalf(value.dtype) ? convert(value, "float32") : value;
}

/** A composite's decomposition, in float32 if it `widens`. */
export function decompose<Attrs>(
  op: Composite<Attrs>,
  inputs: readonly Value[],
  attrs: Attrs,
  outputs: readonly ConcreteSpec[],
): readonly Value[] {
  if (!op.widens) return op.decompose(inputs, attrs, outputs);
  const wide = outputs.map(({ dtype, shape }) => ({ dtype: widenHalf(dtype), shape }));
  return op
    .decompose(inputs.map(widen), attrs, wide)
    .map((value, position) => convert(value, outputs[position].dtype));
}
