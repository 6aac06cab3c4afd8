import { buildGraph, emit } from "../graph/builder.ts";
import type { Graph } from "../graph/graph.ts";
import type { Op } from "../graph/op.ts";
import type { TensorSpec } from "../types/shape.ts";
import { write } from "./effects.ts";

/** What an eager call runs: one op, and the writes to the variables that it updates. */
export function singleOpGraph<Attrs>(op: Op<Attrs>, inputs: readonly TensorSpec[], attrs: Attrs): Graph {
  return buildGraph(inputs, (values) => {
    const outputs = emit(op, values, attrs);
    const updates = op.updates ?? [];
    const resultCount = outputs.length - updates.length;
    for (const [each, input] of updates.entries()) write([values[input], outputs[resultCount + each]]);
    return outputs.slice(0, resultCount);
  });
}
