import { buildGraph, emit, inline, specsOf } from "../graph/builder.ts";
import type { Graph } from "../graph/graph.ts";
import { anyArity } from "../graph/op.ts";
import { inlineBatched } from "./batched.ts";
import { composite, type Emitter } from "./define.ts";
import { conjugated } from "./vjp.ts";

export interface CustomGradientAttrs {
  /** From the results' cotangents and the saved values to the arguments' gradients. */
  readonly backward: Graph;
  readonly results: number;
}

/**
 * Takes a function's results, then its arguments, then what its gradient reads; gives the results. A traced
 * function holds this node so that it can still be differentiated the user's way later.
 */
export const customGradient: Emitter<CustomGradientAttrs> = composite({
  name: "customGradient",
  arity: anyArity,
  connects: (input, { backward, results }) => input >= results && input < results + backward.outputs.length,
  dtypes: (inputs, { results }) => inputs.slice(0, results).map((input) => input.dtype),
  shapes: (shapes, { results }) => shapes.slice(0, results),
  gradient({ inputs, cotangents, attrs: { backward, results } }) {
    const saved = inputs.slice(results + backward.outputs.length).map(conjugated);
    return [...cotangents.map(() => null), ...inline(backward, [...cotangents, ...saved])];
  },
  batch({ inputs, size, attrs: { backward, results } }) {
    const specs = specsOf(inputs.toSpliced(results, backward.outputs.length));
    const mapped = specs.map(() => true);
    return emit(customGradient.op, inputs, {
      results,
      backward: buildGraph(specs, (values) => inlineBatched(backward, values, mapped, size)),
    });
  },
  decompose: (inputs, { results }) => inputs.slice(0, results),
});
