import { TenspoolError } from "../errors.ts";
import type { ConcreteSpec, TensorSpec } from "../types/shape.ts";
import { type Graph, interpret, Node, Value } from "./graph.ts";
import { inferOutputs, type Op } from "./op.ts";

/** Records nodes as they are given. */
export class GraphBuilder {
  readonly #inputs: Value[] = [];
  readonly #nodes: Node[] = [];

  input(spec: TensorSpec): Value {
    const value = new Value({ dtype: spec.dtype, shape: spec.shape });
    this.#inputs.push(value);
    return value;
  }

  add<Attrs>(op: Op<Attrs>, inputs: readonly Value[], attrs: Attrs): readonly Value[] {
    const specs = inputs.map((input) => input.spec);
    return this.append(op, inputs, attrs, inferOutputs(op, specs, attrs));
  }

  protected append(
    op: Op,
    inputs: readonly Value[],
    attrs: unknown,
    results: readonly TensorSpec[],
  ): readonly Value[] {
    const node = new Node(op, inputs, attrs, results);
    this.#nodes.push(node);
    return node.outputs;
  }

  finish(outputs: readonly Value[]): Graph {
    return { inputs: this.#inputs, nodes: this.#nodes, outputs };
  }
}

let current: GraphBuilder | undefined;

/** Adds a node to the graph under construction; this is how rules are written. */
export function emit<Attrs>(op: Op<Attrs>, inputs: readonly Value[], attrs: Attrs): readonly Value[] {
  if (current === undefined) throw new TenspoolError("Internal", `${op.name} was used outside buildGraph.`);
  return current.add(op, inputs, attrs);
}

export function buildGraph(
  inputs: readonly TensorSpec[],
  body: (inputs: Value[]) => readonly Value[],
  builder: GraphBuilder = new GraphBuilder(),
): Graph {
  const outer = current;
  current = builder;
  try {
    return builder.finish(body(inputs.map((spec) => builder.input(spec))));
  } finally {
    current = outer;
  }
}

/** Copies a graph into the one under construction. */
export function inline(graph: Graph, inputs: readonly Value[]): Value[] {
  return interpret(graph, inputs, (node, operands) => emit(node.op, operands, node.attrs));
}

/** What a graph gives for inputs like these, without building anything. */
export function inferGraph(graph: Graph, inputs: readonly TensorSpec[]): TensorSpec[] {
  return interpret(graph, inputs, (node, specs) => inferOutputs(node.op, specs, node.attrs));
}

export function specsOf(values: readonly Value[]): ConcreteSpec[] {
  return values.map((value) => value.spec as ConcreteSpec);
}
