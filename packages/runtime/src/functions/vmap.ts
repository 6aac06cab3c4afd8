import { allAxes, invalidArgument, normalizeAxis, type Op, ops, type Shape } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { context } from "../dispatch/context.ts";
import { moveAxis } from "../ops/axes.ts";
import { call, checkFunction, checkOptions } from "../ops/call.ts";
import { broadcastTo } from "../ops/manipulation.ts";
import { type SizeLike, sizeOf } from "../tensor/size.ts";
import { deviceOf, type Tensor } from "../tensor/tensor.ts";
import { Traced } from "./traced.ts";
import { mapTensors } from "./tree.ts";

export interface VmapOptions {
  /** The axis to map over, for all arguments or for each; null passes an argument whole. 0 by default. */
  readonly inAxes?: number | readonly (number | null)[];
  /** Where that axis goes in the results. 0 by default. */
  readonly outAxis?: number;
}

function moveBatchAxis(x: Tensor, from: number, to: number): Tensor {
  if (from === 0 && to === 0 && x.layout.shape?.length !== 0) return call(ops.identity, [x], undefined);
  return moveAxis(x, normalizeAxis("vmap", from, x.rank), normalizeAxis("vmap", to, x.rank));
}

function traceExample(
  f: (...args: unknown[]) => unknown,
  args: readonly unknown[],
  axes: readonly (number | null)[],
): [Traced, Tensor[]] {
  const batches: Tensor[] = [];
  const moved = args.map((arg, position) => {
    const axis = axes[position];
    return axis === null
      ? arg
      : mapTensors(arg, (tensor) => batches[batches.push(moveBatchAxis(tensor, axis, 0)) - 1]);
  });
  if (batches.length === 0) throw invalidArgument("vmap", "there is no tensor to map over.");
  const sizes = new Set(batches.flatMap((batch) => batch.layout.shape?.[0] ?? []));
  if (sizes.size > 1)
    throw invalidArgument("vmap", `the mapped axes must have one size, got ${[...sizes].join(" and ")}.`);

  const traced = Traced.of((tracer) => {
    const example = (batch: Tensor): Tensor =>
      tracer.declare({ dtype: batch.dtype, shape: batch.layout.shape?.slice(1) ?? null }, deviceOf(batch));
    return f(...moved.map((arg, position) => (axes[position] === null ? arg : mapTensors(arg, example))));
  }, context.tracer);
  if (traced.graph.nodes.some(({ op }) => op.updates && !op.drawMany)) {
    throw invalidArgument(
      "vmap",
      "the function writes a variable, which all examples would do at once. Return the values and write outside. A random draw inside cond or whileLoop counts as a write.",
    );
  }
  return [traced, batches];
}

/** Makes a function of one example work on a batch, by batching each op. Each example gets its own random numbers. */
export function vmap<Args extends unknown[] = Tensor[], Result = Tensor>(
  f: (...args: Args) => Result,
  options: VmapOptions = {},
): (...args: Args) => Result {
  const { inAxes = 0, outAxis = 0 } = checkOptions("vmap", options, ["inAxes", "outAxis"]);
  checkFunction("vmap", f);
  return (...args) => {
    const axes = Array.isArray(inAxes) ? inAxes : args.map(() => inAxes);
    if (axes.length !== args.length)
      throw invalidArgument("vmap", `inAxes has ${axes.length} entries for ${args.length} arguments.`);
    const [traced, batches] = traceExample(f as (...args: unknown[]) => unknown, args, axes);
    const size = sizeOf(batches[0], 0);
    const isMapped = new Set(batches);

    const applyBatched = (op: Op, inputs: readonly Tensor[], attrs: unknown): Tensor[] => {
      const mapped = inputs.map((input) => isMapped.has(input));
      if (!op.drawMany && !mapped.includes(true)) return apply(op, inputs, attrs, traced.device);
      // A draw takes a mapped tensor only for the sizes of an example, of which there may be none.
      const outputs = op.drawMany
        ? apply(
            op,
            inputs.map((input) => (isMapped.has(input) ? input.any({ axis: 0 }) : input)),
            op.drawMany(attrs, size as Shape[number]),
          )
        : apply(ops.batched.op, inputs, { op, attrs, mapped });
      for (const output of outputs) isMapped.add(output);
      return outputs;
    };
    const repeated = (x: Tensor): Tensor =>
      broadcastTo(x, [size, ...allAxes(x.rank).map((axis): SizeLike => sizeOf(x, axis))]);
    return mapTensors(traced.replay(batches, applyBatched), (output) =>
      moveBatchAxis(isMapped.has(output) ? output : repeated(output), 0, outAxis),
    ) as Result;
  };
}
