import {
  checkSameSpecs,
  describeValue,
  formatSpec,
  type Graph,
  invalidArgument,
  ops,
  Value,
} from "@tenspool/compiler";
import type { Device } from "../device/device.ts";
import { apply } from "../dispatch/apply.ts";
import { context } from "../dispatch/context.ts";
import { checkFunction, checkOptions } from "../ops/call.ts";
import { zeros } from "../ops/creation.ts";
import { isTraced } from "../ops/transfer.ts";
import { checkTensor } from "../tensor/operand.ts";
import { deviceOf, type Tensor } from "../tensor/tensor.ts";
import type { Variable } from "../variable.ts";
import { Traced } from "./traced.ts";
import { mapTensors, sameStructure, tensorsIn, withValues } from "./tree.ts";

function checkCondition(op: string, condition: unknown): Tensor {
  const { layout } = checkTensor(op, condition);
  if (layout.dtype === "bool" && !layout.shape?.length) return condition as Tensor;
  throw invalidArgument(
    op,
    `the condition must be a bool of rank 0, got ${formatSpec(layout)}. Reduce it with any() or all().`,
  );
}

function checkStructure(op: string, what: string, a: unknown, b: unknown): void {
  if (!sameStructure(a, b))
    throw invalidArgument(op, `${what} must have one structure, in which only tensors differ.`);
}

/** What a set of traces captured, with the variables that any of them wrote first. */
function environmentOf(traces: readonly Traced[]): { written: Variable[]; all: Tensor[] } {
  const written = [...new Set(traces.flatMap((traced) => [...traced.written.keys()]))] as Variable[];
  return { written, all: [...new Set([...written, ...traces.flatMap((traced) => traced.captured)])] };
}

/** A trace as a pure graph: it takes the whole environment, and gives the new values of `written` last. */
function closed(traced: Traced, all: readonly Tensor[], written: readonly Variable[]): Graph {
  const { inputs, nodes, outputs } = traced.graph;
  const declared = inputs.length - traced.captured.length;
  const own = new Map(traced.captured.map((tensor, position) => [tensor, inputs[declared + position]]));
  const environment = all.map((tensor) => own.get(tensor) ?? new Value(tensor.layout));
  return {
    inputs: [...inputs.slice(0, declared), ...environment],
    nodes: nodes.filter((node) => node.op !== ops.write.op),
    outputs: [
      ...outputs,
      ...written.map((variable, position) => traced.written.get(variable) ?? environment[position]),
    ],
  };
}

function unpack(structure: unknown, outputs: readonly Tensor[], written: readonly Variable[]): unknown {
  for (const [position, variable] of written.entries())
    variable.assign(outputs[outputs.length - written.length + position]);
  return mapTensors(structure, (_, position) => outputs[position]);
}

/** Runs one of two functions. When traced, both must give the same dtypes and shapes. */
export function cond<Result>(condition: Tensor, ifTrue: () => Result, ifFalse: () => Result): Result {
  for (const f of [ifTrue, ifFalse]) checkFunction("cond", f);
  if (!isTraced(checkCondition("cond", condition)))
    return withValues(condition.item() ? ifTrue() : ifFalse());
  const traces = [ifTrue, ifFalse].map((branch) => Traced.of(() => branch(), context.tracer));
  checkStructure("cond", "the results of both branches", traces[0].result, traces[1].result);
  const { written, all } = environmentOf(traces);
  const [a, b] = traces.map((traced) => closed(traced, all, written));
  return unpack(
    traces[0].result,
    apply(ops.cond.op, [condition, ...all], { branches: [a, b] }),
    written,
  ) as Result;
}

export interface LoopOptions {
  /** Stops the loop even if the condition still holds. A traced loop needs it for a gradient. */
  readonly maxIterations?: number;
}

const keepsState = "the body must keep the dtypes and shapes of the state";

function tracedLoop<State>(
  holds: (state: State) => Tensor,
  step: (state: State) => State,
  initial: State,
  limit: number | undefined,
  device: Device,
): State {
  const start = [zeros([], { dtype: "int64", device: device.name }), ...tensorsIn(initial)];
  const trace = (f: (iteration: Tensor, state: State) => unknown): Traced =>
    Traced.of((tracer) => {
      const [iteration, ...state] = start.map((tensor) => tracer.declare(tensor.layout, device));
      return f(iteration, mapTensors(initial, (_, position) => state[position]) as State);
    }, context.tracer);
  const condition = trace((iteration, state) =>
    limit === undefined ? holds(state) : holds(state).logicalAnd(iteration.less(limit)),
  );
  const body = trace((iteration, state) => [iteration.add(1), step(state)]);
  if (condition.written.size > 0)
    throw invalidArgument("whileLoop", "a traced condition cannot write variables or draw random numbers.");

  const { written, all } = environmentOf([condition, body]);
  const attrs = {
    condition: closed(condition, all, []),
    body: closed(body, all, written),
    carried: start.length + written.length,
    limit,
  };
  return unpack(initial, apply(ops.whileLoop.op, [...start, ...all], attrs).slice(1), written) as State;
}

/** Applies `body` to the state, which is a tensor or arrays and objects of them, while `condition` holds. */
export function whileLoop<State>(
  condition: (state: State) => Tensor,
  body: (state: State) => State,
  initial: State,
  options: LoopOptions = {},
): State {
  for (const f of [condition, body]) checkFunction("whileLoop", f);
  const { maxIterations } = checkOptions("whileLoop", options, ["maxIterations"]);
  if (maxIterations !== undefined && !(Number.isSafeInteger(maxIterations) && maxIterations >= 0)) {
    throw invalidArgument(
      "whileLoop",
      `maxIterations must be a whole number, got ${describeValue(maxIterations)}.`,
    );
  }
  const holds = (state: State): Tensor => checkCondition("whileLoop", condition(state));
  const step = (state: State): State => {
    const next = withValues(body(state));
    checkStructure("whileLoop", "the state before and after the body", state, next);
    const [before, after] = [state, next].map((each) => tensorsIn(each).map((tensor) => tensor.layout));
    checkSameSpecs("whileLoop", keepsState, before, after);
    return next;
  };

  let state = withValues(initial);
  const { tracer } = context;
  const [first] = tensorsIn(state);
  if (tracer !== undefined)
    return tracedLoop(holds, step, state, maxIterations, first ? deviceOf(first) : tracer.device);
  for (let done = 0; done !== maxIterations && holds(state).item(); done++) state = step(state);
  return state;
}
