import { isInexact } from "../types/dtype.ts";
import type { Graph, Value } from "./graph.ts";
import { connects } from "./op.ts";

const sourcesByGraph = new WeakMap<Graph, ReadonlySet<Value>>();

function sourcesOf({ nodes, outputs }: Graph): ReadonlySet<Value> {
  const sources = new Set(outputs);
  for (const node of nodes.toReversed()) {
    if (!node.outputs.some((value) => sources.has(value) && isInexact(value.dtype))) continue;
    for (const [input, value] of node.inputs.entries())
      if (connects(node.op, input, node.attrs)) sources.add(value);
  }
  return sources;
}

/** Whether a gradient path leads from an input of the graph to any of its outputs. */
export function reachesOutputs(graph: Graph, input: number): boolean {
  const sources = sourcesByGraph.get(graph) ?? sourcesOf(graph);
  sourcesByGraph.set(graph, sources);
  return sources.has(graph.inputs[input]);
}
