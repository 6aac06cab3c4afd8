import {
  checkDType,
  checkShape,
  compatible,
  type DType,
  deeper,
  describeValue,
  formatSpec,
  invalidArgument,
  type TensorSpec,
} from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { isObserved } from "../dispatch/context.ts";
import { checkOptions, copied } from "../ops/call.ts";
import { checkTensor } from "../tensor/operand.ts";
import { deviceOf, type Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable.ts";
import { describeGraph, type GraphInfo, toDot } from "./inspect.ts";
import { Traced } from "./traced.ts";
import { isPlainObject } from "./tree.ts";

export interface InputSpec {
  /** Null for an unknown size, or for an unknown rank. */
  readonly shape: readonly (number | null)[] | null;
  /** float32 by default. */
  readonly dtype?: DType;
}

/** A spec, or arrays and objects of them. */
export type Specs = InputSpec | readonly Specs[] | { readonly [key: string]: Specs };

export interface TracedFunction<Result, Args extends unknown[] = unknown[]> {
  (...args: Args): Result;
  /** The same call, leaving the event loop free. */
  async(...args: Args): Promise<Result>;
  /** One per tensor in the arguments, in order. */
  readonly inputs: readonly TensorSpec[];
  /** One per tensor in the result, in order. */
  readonly outputs: readonly TensorSpec[];
  readonly graph: GraphInfo;
  /** The graph in Graphviz's language. */
  toDot(): string;
}

export function checkSpec(spec: InputSpec): TensorSpec {
  const { shape, dtype = "float32" } = checkOptions("trace", spec, ["shape", "dtype"]);
  checkDType("trace", dtype);
  if (shape !== null) checkShape("trace", shape, dtype);
  return { dtype, shape: copied(shape) };
}

/** Tells a spec from an object of specs, one of which may be named "shape". */
function isSpec(tree: Specs): tree is InputSpec {
  if (!Array.isArray(tree) && !isPlainObject(tree)) return true;
  const { shape } = tree as { shape?: unknown };
  return shape === null || (Array.isArray(shape) && shape.every((size) => Object(size) !== size));
}

/** Rebuilds the specs' structure, visiting each beside what stands at its place in `given`. */
function mapSpecs(
  tree: Specs,
  given: unknown,
  visit: (spec: InputSpec, given: unknown, path: string) => unknown,
  path = "",
  depth = 0,
): unknown {
  if (isSpec(tree)) return visit(tree, given, path);
  const keys = Object.keys(tree);
  if (Object(given) !== given || Object.keys(given as object).length !== keys.length) {
    if (path === "")
      throw invalidArgument(
        "call",
        `the function takes ${keys.length} tensors, got ${(given as unknown[]).length}.`,
      );
    throw invalidArgument(
      "call",
      `argument ${path} must hold [${keys.join(", ")}], got ${describeValue(given)}.`,
    );
  }
  const entries = Object.entries(tree).map(([key, item]) => [
    key,
    mapSpecs(
      item,
      (given as Record<string, unknown>)[key],
      visit,
      path === "" ? key : `${path}.${key}`,
      deeper(depth),
    ),
  ]);
  return Array.isArray(tree) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

export function functionOf<Result, Args extends unknown[]>(
  traced: Traced,
  specs: readonly Specs[],
): TracedFunction<Result, Args> {
  const tensorsOf = (args: Args): Tensor[] => {
    const tensors: Tensor[] = [];
    mapSpecs(specs, args, (spec, arg, path) => {
      const tensor = checkTensor(`call: argument ${path}`, arg);
      const { layout } = tensor;
      if (
        layout.dtype !== spec.dtype ||
        !compatible(layout.shape, spec.shape) ||
        deviceOf(tensor) !== traced.device
      ) {
        const expected = `${formatSpec(spec as TensorSpec)} on ${traced.device.name}`;
        throw invalidArgument(
          "call",
          `argument ${path} must be ${expected}, got ${formatSpec(layout)} on ${tensor.device}.`,
        );
      }
      tensors.push(tensor instanceof Variable ? tensor.read() : tensor);
    });
    return tensors;
  };
  const run = (...args: Args): Result =>
    (isObserved() ? traced.replay(tensorsOf(args)) : traced.run(tensorsOf(args))) as Result;
  const graph = describeGraph(traced.graph);
  const specOf = ({ spec: { dtype, shape } }: { spec: TensorSpec }): TensorSpec => ({
    dtype,
    shape: copied(shape),
  });
  return Object.assign(run, {
    async: async (...args: Args) =>
      isObserved() ? run(...args) : (traced.runInBackground(tensorsOf(args)) as Result),
    inputs: traced.graph.inputs.slice(0, traced.graph.inputs.length - traced.captured.length).map(specOf),
    outputs: traced.graph.outputs.map(specOf),
    graph,
    toDot: () => toDot(graph),
  });
}

/** Runs `f` once, on tensors without values, and gives a function that serves every shape that the specs allow. */
export function trace<Args extends unknown[] = Tensor[], Result = Tensor>(
  f: (...args: Args) => Result,
  specs: readonly Specs[],
  options: { readonly device?: string } = {},
): TracedFunction<Result, Args> {
  const device = findDevice(checkOptions("trace", options, ["device"]).device);
  if (typeof f !== "function" || !Array.isArray(specs))
    throw invalidArgument("trace", "needs a function and an array of specs, one per argument.");
  const checked = mapSpecs(specs, specs, checkSpec) as TensorSpec[];
  const traced = Traced.of((tracer) =>
    f(...(mapSpecs(checked, checked, (spec) => tracer.declare(spec as TensorSpec, device)) as Args)),
  );
  return functionOf(traced, checked);
}
