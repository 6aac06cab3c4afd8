import { invalidArgument, TenspoolError } from "../errors.ts";
import { buildGraph, emit, inferGraph, specsOf } from "../graph/builder.ts";
import type { Graph, Value } from "../graph/graph.ts";
import { anyArity, type BatchContext, type GradientContext, type Op } from "../graph/op.ts";
import { reachesOutputs } from "../graph/reach.ts";
import type { Lowering } from "../lowering/lowering.ts";
import { broadcastView, storageOf, temporaryView, type View } from "../lowering/view.ts";
import { isInexact, widenHalf } from "../types/dtype.ts";
import { type ConcreteSpec, compatible, formatSpec, type Shape, type TensorSpec } from "../types/shape.ts";
import { filled } from "./constants.ts";
import { type Emitter, primitive } from "./define.ts";
import { add, less, sub } from "./elementwise/index.ts";
import { gather } from "./indexing.ts";
import { broadcastTo, reshape } from "./views.ts";
import { conjugated, pullback } from "./vjp.ts";

export function checkSameSpecs(
  op: string,
  rule: string,
  a: readonly TensorSpec[],
  b: readonly TensorSpec[],
): void {
  const same = (spec: TensorSpec, position: number): boolean =>
    spec.dtype === b[position].dtype && compatible(spec.shape, b[position].shape);
  if (a.length === b.length && a.every(same)) return;
  throw invalidArgument(
    op,
    `${rule}, got (${a.map(formatSpec).join(", ")}) and (${b.map(formatSpec).join(", ")}).`,
  );
}

function outputsAt(graph: Graph, shapes: readonly Shape[]): TensorSpec[] {
  return inferGraph(
    graph,
    shapes.map((shape, position) => ({ dtype: graph.inputs[position].dtype, shape })),
  );
}

function temporaryFor(spec: ConcreteSpec): View {
  const { dtype, shape } = storageOf(spec);
  return temporaryView(dtype, shape);
}

function storeAll(to: Lowering, targets: readonly View[], values: readonly View[]): void {
  for (const [position, target] of targets.entries()) to.store(target, values[position]);
}

/** `stack[index]`, for an index that is known to be in range. */
function entry(stack: Value, index: Value): Value {
  const shape = stack.shape.slice(1);
  return reshape([gather([stack, broadcastTo([index], { shape: [1, ...shape] })], { axis: 0 })], { shape });
}

/** Examples may take different paths, and no check may fire on a path not taken, so they run in turn. */
function oneByOne<Attrs>(op: Op<Attrs>, { inputs, shared, size, attrs }: BatchContext<Attrs>): Value[] {
  const operands = [filled(0, "int64"), ...inputs.map((input, position) => shared[position] ?? input)];
  const specs = specsOf(operands);
  const condition = buildGraph(specs, ([index]) => [less(index, size)]);
  const body = buildGraph(specs, ([index, ...rest]) => [
    add(index, 1),
    ...emit(
      op,
      rest.map((value, position) => (shared[position] ? value : entry(value, index))),
      attrs,
    ),
  ]);
  return emit(whileLoop.op, operands, { condition, body, carried: 1, limit: size }).slice(1);
}

/** The first input chooses a branch, and the rest are the branches' inputs. */
export const cond: Emitter<{ branches: readonly [ifTrue: Graph, ifFalse: Graph] }> = primitive({
  name: "cond",
  connects: (input, { branches }) =>
    input > 0 && branches.some((branch) => reachesOutputs(branch, input - 1)),
  arity: anyArity,
  effect: true,
  dtypes: (_, { branches }) => branches[0].outputs.map((output) => output.dtype),
  shapes([, ...shapes], { branches }) {
    const [a, b] = branches.map((branch) => outputsAt(branch, shapes));
    checkSameSpecs("cond", "both branches must give the same dtypes and shapes", a, b);
    return a.map(({ shape }, position) => (shape ?? b[position].shape) as Shape);
  },
  gradient({ inputs: [choice, ...given], cotangents, wanted: [, ...wanted], attrs }) {
    const operands = [...given.map(conjugated), ...cotangents];
    const backward = (branch: Graph): Graph =>
      buildGraph(specsOf(operands), (values) => {
        const seeds = values.slice(given.length).map((seed) => (isInexact(seed.dtype) ? seed : undefined));
        return pullback(branch, values.slice(0, given.length), seeds, wanted).filter(
          (each) => each !== undefined,
        );
      });
    const gradients = [
      ...emit(cond.op, [choice, ...operands], {
        branches: [backward(attrs.branches[0]), backward(attrs.branches[1])],
      }),
    ];
    return [null, ...wanted.map((isWanted) => (isWanted ? (gradients.shift() as Value) : null))];
  },
  batch: (context) => oneByOne(cond.op, context),
  lower(to, [choice, ...views], { branches }, outputs, [, ...specs]) {
    const results = outputs.map(temporaryFor);
    const toSecond = to.jump(choice);
    storeAll(to, results, to.inline(branches[0], views, specs));
    const toEnd = to.jump();
    toSecond.to = to.label();
    storeAll(to, results, to.inline(branches[1], views, specs));
    toEnd.to = to.label();
    return results;
  },
});

export interface LoopAttrs {
  /** Both graphs take all of the loop's inputs. */
  readonly condition: Graph;
  /** Gives the next carried values, and then values to stack on a new first axis of size `limit`. */
  readonly body: Graph;
  /** How many of the leading inputs change. The first is an int64 that counts the iterations from 0. */
  readonly carried: number;
  /** The condition is false by then. */
  readonly limit: number | undefined;
}

/** Runs the loop again to keep each iteration's state, and then goes back through those. */
function loopGradient({
  inputs: given,
  cotangents,
  wanted,
  attrs,
}: GradientContext<LoopAttrs>): (Value | null)[] {
  const { body, carried, limit } = attrs;
  if (limit === undefined) {
    throw new TenspoolError(
      "Unimplemented",
      "whileLoop: a traced loop has a gradient only if it is given maxIterations.",
    );
  }
  const inputs = given.map(conjugated);
  const recording = {
    ...body,
    outputs: [...body.outputs.slice(0, carried), ...body.inputs.slice(1, carried)],
  };
  const forward = emit(whileLoop.op, inputs, { ...attrs, body: recording });
  const tracked = inputs.map((input, position) =>
    position < carried ? isInexact(input.dtype) : wanted[position],
  );
  const starts = inputs.flatMap((input, position) =>
    tracked[position]
      ? [position < carried ? cotangents[position] : filled(0, input.dtype, input.shape)]
      : [],
  );
  const operands = [
    filled(0, "int64"),
    ...starts,
    forward[0],
    ...forward.slice(carried),
    ...inputs.slice(carried),
    ...cotangents.slice(carried),
  ];

  const specs = specsOf(operands);
  const condition = buildGraph(specs, (values) => [less(values[0], values[1 + starts.length])]);
  const backward = buildGraph(specs, ([done, ...rest]) => {
    const running = rest.splice(0, starts.length);
    const sums = tracked.map((isTracked) => (isTracked ? running.shift() : undefined));
    const iteration = sub(sub(rest.shift() as Value, done), 1);
    const state = rest.splice(0, carried - 1).map((history) => entry(history, iteration));
    const fixed = rest.splice(0, inputs.length - carried);
    const seeds = [
      ...sums.slice(0, carried),
      ...rest.map((stack) => (isInexact(stack.dtype) ? entry(stack, iteration) : undefined)),
    ];
    const gradients = pullback(body, [iteration, ...state, ...fixed], seeds, tracked);
    const next = gradients.flatMap((gradient, position) =>
      gradient ? [position < carried ? gradient : add(gradient, sums[position] as Value)] : [],
    );
    return [add(done, 1), ...next];
  });
  const gradients = emit(whileLoop.op, operands, {
    condition,
    body: backward,
    carried: 1 + starts.length,
    limit,
  }).slice(1);
  return tracked.map((isTracked) => (isTracked ? (gradients.shift() as Value) : null));
}

export const whileLoop: Emitter<LoopAttrs> = primitive({
  name: "whileLoop",
  connects: (input, { body, carried }) => input < carried || reachesOutputs(body, input),
  arity: anyArity,
  effect: true,
  dtypes: (_, { body }) => body.outputs.map((output) => output.dtype),
  shapes(shapes, { body, carried, limit }) {
    const before = shapes
      .slice(0, carried)
      .map((shape, position) => ({ dtype: body.inputs[position].dtype, shape }));
    const after = outputsAt(body, shapes);
    checkSameSpecs(
      "whileLoop",
      "the body must keep the dtypes and shapes of the state",
      before.slice(1),
      after.slice(1, carried),
    );
    return [
      ...shapes.slice(0, carried),
      ...after.slice(carried).map(({ shape }) => [limit as number, ...(shape as Shape)]),
    ];
  },
  gradient: loopGradient,
  batch: (context) => oneByOne(whileLoop.op, context),
  lower(to, views, { condition, body, carried }, outputs, specs) {
    const state = views.slice(0, carried).map((view) => to.copy(view));
    const stacked = outputs.slice(carried).map(storageOf);
    const stacks = stacked.map(({ dtype, shape }) => to.zeros(widenHalf(dtype), shape));
    const inputs = [...state, ...views.slice(carried)];

    const start = to.label();
    const exit = to.jump(to.inline(condition, inputs, specs)[0]);
    const results = to.inline(body, inputs, specs);
    stacks.forEach((stack, position) => {
      to.scatter(
        stack,
        broadcastView(state[0], stack.shape.with(0, 1)),
        to.convert(results[carried + position], stack.dtype),
        0,
        "add",
      );
    });
    // The next state may be a view of the present one, so it is whole before any of that is overwritten.
    const next = results.slice(0, carried).map((view) => to.copy(view));
    to.label();
    storeAll(to, state, next);
    to.jump().to = start;
    exit.to = to.label();
    return [...state, ...stacks.map((stack, position) => to.convert(stack, stacked[position].dtype))];
  },
});
