import type { Backend } from "./codegen/backend.ts";
import { type Graph, interpret } from "./graph/graph.ts";
import type { Primitive } from "./graph/op.ts";
import type { Buffer } from "./kernel/kernel.ts";
import { Lowering } from "./lowering/lowering.ts";
import { bufferOf, rowMajorView, type View } from "./lowering/view.ts";
import { batchKernels } from "./passes/batch.ts";
import { buildKernel } from "./passes/build-kernel.ts";
import { findDependencies, targetOf } from "./passes/dependencies.ts";
import { expand } from "./passes/expand.ts";
import { fuse } from "./passes/fuse.ts";
import { assemble } from "./program/assemble.ts";
import type { InputLayout, Program } from "./program/program.ts";
import type { ConcreteSpec } from "./types/shape.ts";
import { spanOf } from "./types/strides.ts";

function inputViews(layouts: readonly InputLayout[]): View[] {
  let argumentCount = 0;
  return layouts.map(({ role, dtype, shape, strides, aligned }) => {
    if (role === "argument") return rowMajorView({ kind: "argument", position: argumentCount++ }, dtype, []);
    const { size, below } = spanOf(shape, strides);
    const buffer = { dtype, size, aligned, variable: role === "variable" };
    return { source: { kind: "buffer", buffer }, dtype, shape, strides, offset: below };
  });
}

/** Pure: the same graph, layouts and back end give the same program. */
export function compile(graph: Graph, layouts: readonly InputLayout[], backend: Backend): Program {
  const inputs = inputViews(layouts);
  const lowering = new Lowering();
  const { statements, outputs } = lowering.finish(
    interpret(expand(graph, layouts), inputs, ({ op, attrs, outputs: values }, views) => {
      const specs = values.map((value) => value.spec as ConcreteSpec);
      return (op as Primitive<unknown>).lower(lowering, views, attrs, specs);
    }),
  );

  const results = new Set(outputs.map((view) => bufferOf(view) as Buffer));
  const dependencies = findDependencies(statements, results);
  const groups = fuse(dependencies, backend);
  const kernels = groups.map((group) => buildKernel(group, dependencies, results));
  const steps = batchKernels(groups, kernels, dependencies).flatMap((batch) => backend.generate(batch));
  const written = new Set(dependencies.statements.map(targetOf));
  return assemble({ inputs, outputs, steps, written, faults: lowering.faults });
}
