import { type Fault, invalidArgument } from "../errors.ts";
import type { Value } from "../graph/graph.ts";
import { broadcastView } from "../lowering/view.ts";
import { promote } from "../types/dtype.ts";
import { compatible, formatSpec, type TensorSpec } from "../types/shape.ts";
import { filled } from "./constants.ts";
import { composite, type Emitter, firstDType, firstShape, primitive } from "./define.ts";
import { add, sub } from "./elementwise/index.ts";
import { all } from "./reductions.ts";
import { alignBatched, checkBroadcastsTo, convert } from "./views.ts";

/** Gives its int64 second input, and fails where its first is false. */
export const check: Emitter<Fault> = primitive({
  name: "check",
  arity: 2,
  batch: ({ inputs: [condition, value], attrs }) => [
    check([alignBatched(condition, value.rank - 1), value], attrs),
  ],
  effect: true,
  dtypes: () => ["int64"],
  shapes: ([, shape]) => [shape],
  gradient: "blocked",
  lower: (to, [condition, value], fault) => [to.check(broadcastView(condition, value.shape), value, fault)],
});

export function assertAll(condition: Value, message: string): void {
  const holds = all([condition], { axis: undefined, keepDims: false });
  check([holds, filled(0, "int64")], { code: "InvalidArgument", message });
}

export const assert = composite<{ message: string }>({
  name: "assert",
  defaults: { message: "the condition is false." },
  dtypes([{ dtype }]) {
    if (dtype !== "bool") throw invalidArgument("assert", `the condition must be bool, got ${dtype}.`);
    return [];
  },
  shapes: () => [],
  decompose([condition], { message }) {
    assertAll(condition, `assert: ${message}`);
    return [];
  },
});

/** Overwrites its first input, which is an input of the graph and a variable. */
export const write = primitive({
  name: "write",
  arity: 2,
  batch: "same",
  effect: true,
  dtypes: () => [],
  shapes: () => [],
  gradient: "blocked",
  lower(to, [target, value]) {
    to.assign(target, value);
    return [];
  },
});

function checkAssignable(op: string, variable: TensorSpec, value: TensorSpec): void {
  if (value.dtype !== variable.dtype && promote(op, variable.dtype, value.dtype) !== variable.dtype) {
    throw invalidArgument(
      op,
      `a variable of ${variable.dtype} cannot hold ${value.dtype}. Convert it with astype().`,
    );
  }
}

export const assign = composite({
  name: "assign",
  arity: 2,
  updates: [0],
  dtypes([variable, value]) {
    checkAssignable("assign", variable, value);
    if (!compatible(variable.shape, value.shape)) {
      throw invalidArgument("assign", `the variable is ${formatSpec(variable)}, got ${formatSpec(value)}.`);
    }
    return [variable.dtype];
  },
  shapes: firstShape,
  gradient: "blocked",
  decompose: ([variable, value]) => [convert(value, variable.dtype)],
});

function accumulating(name: string, combine: typeof add): Emitter<void> {
  return composite({
    name,
    arity: 2,
    updates: [0],
    dtypes(inputs) {
      checkAssignable(name, inputs[0], inputs[1]);
      return firstDType(inputs);
    },
    shapes([variable, value]) {
      checkBroadcastsTo(name, value, variable);
      return [variable];
    },
    gradient: "blocked",
    decompose: ([variable, value]) => [combine(variable, convert(value, variable.dtype))],
  });
}

export const assignAdd = accumulating("assignAdd", add);
export const assignSub = accumulating("assignSub", sub);

/**
 * A variable's new value, given its last one first. A tape credits every read to the variable itself, and with
 * this a branch or a loop body, which is differentiated as a graph, does the same.
 */
export const supersede = composite({
  name: "supersede",
  arity: 2,
  dtypes: firstDType,
  shapes: firstShape,
  connects: (input) => input === 0,
  gradient: ({ cotangents: [g] }) => [g, null],
  decompose: ([, value]) => [value],
});
