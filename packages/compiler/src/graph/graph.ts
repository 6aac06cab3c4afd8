import { TenspoolError } from "../errors.ts";
import type { DType } from "../types/dtype.ts";
import { formatSpec, isConcrete, type Shape, type TensorSpec } from "../types/shape.ts";
import type { Op } from "./op.ts";

/** An input of a graph, or an output of one of its nodes. */
export class Value {
  readonly spec: TensorSpec;
  readonly node: Node | undefined;

  constructor(spec: TensorSpec, node?: Node) {
    this.spec = spec;
    this.node = node;
  }

  get dtype(): DType {
    return this.spec.dtype;
  }

  /** For decompositions and gradient rules, which run only once every size is known. */
  get shape(): readonly number[] {
    const { shape } = this.spec;
    if (isConcrete(shape)) return shape;
    throw new TenspoolError("Internal", `A rule needs the sizes of ${formatSpec(this.spec)}.`);
  }

  get rank(): number {
    return (this.spec.shape as Shape).length;
  }
}

export class Node {
  readonly op: Op;
  readonly inputs: readonly Value[];
  readonly attrs: unknown;
  readonly outputs: readonly Value[];

  constructor(op: Op, inputs: readonly Value[], attrs: unknown, results: readonly TensorSpec[]) {
    this.op = op;
    this.inputs = inputs;
    this.attrs = attrs;
    this.outputs = results.map((spec) => new Value(spec, this));
  }
}

/**
 * Nodes in program order. Values never change: an input that is a variable stands for its value at the
 * call, whatever the graph assigns to it.
 */
export interface Graph {
  readonly inputs: readonly Value[];
  readonly nodes: readonly Node[];
  readonly outputs: readonly Value[];
}

/** Drops the nodes that neither an output nor an effect needs. */
export function withoutDeadNodes(graph: Graph): Graph {
  const needed = new Set(graph.outputs);
  const nodes: Node[] = [];
  for (let position = graph.nodes.length - 1; position >= 0; position--) {
    const node = graph.nodes[position];
    if (!("effect" in node.op && node.op.effect) && !node.outputs.some((value) => needed.has(value)))
      continue;
    nodes.push(node);
    for (const value of node.inputs) needed.add(value);
  }
  return { ...graph, nodes: nodes.reverse() };
}

/** Runs a graph over any kind of value: other graphs' values, views of memory, live tensors. */
export function interpret<T>(
  graph: Graph,
  inputs: readonly T[],
  run: (node: Node, inputs: T[]) => readonly T[],
): T[] {
  const bound = new Map(graph.inputs.map((value, position) => [value, inputs[position]]));
  const lookUp = (value: Value): T => bound.get(value) as T;
  for (const node of graph.nodes) {
    const results = run(node, node.inputs.map(lookUp));
    node.outputs.forEach((value, position) => void bound.set(value, results[position]));
  }
  return graph.outputs.map(lookUp);
}
