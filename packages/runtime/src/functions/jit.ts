import { deeper, invalidArgument, Trie } from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { context, isObserved } from "../dispatch/context.ts";
import { checkFunction } from "../ops/call.ts";
import { Layout } from "../tensor/layout.ts";
import { deviceOf, leakedError, Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable.ts";
import { Traced } from "./traced.ts";
import { isPlainObject, mapTensors, withValues } from "./tree.ts";

const mostTraces = 64;
const tracesBeforeWarning = 16;

/** Walks the arguments into the cache, gathering the tensors. A variable counts by identity, so it can be written. */
function descend(from: Trie<Traced[]>, item: unknown, tensors: Tensor[], depth = 0): Trie<Traced[]> {
  if (item instanceof Tensor && !(item instanceof Variable)) {
    if (!(item.layout instanceof Layout)) throw leakedError();
    tensors.push(item);
    return from.child(item.layout.plain);
  }
  let entry = from;
  if (Array.isArray(item)) {
    entry = entry.child(Array).child(item.length);
    for (const each of item) entry = descend(entry, each, tensors, deeper(depth));
  } else if (isPlainObject(item)) {
    entry = entry.child(Object).child(Object.keys(item).length);
    for (const key of Object.keys(item)) entry = descend(entry.child(key), item[key], tensors, deeper(depth));
  } else if (ArrayBuffer.isView(item) || item instanceof Map || item instanceof Set) {
    // Known only by identity, it would give stale results once its contents changed.
    throw invalidArgument(
      "jit",
      `an argument cannot be a ${item.constructor.name}. Pass tensors, alone or in arrays and plain objects.`,
    );
  } else entry = descendFields(entry.descend(item), item);
  return entry;
}

/** A trace captures the tensors in an object's fields, so putting another there, or another layer, is a new signature. */
function descendFields(from: Trie<Traced[]>, item: unknown, seen?: Set<unknown>): Trie<Traced[]> {
  if (item instanceof Tensor) return from.child(item);
  if (typeof item !== "object" || item === null || ArrayBuffer.isView(item) || seen?.has(item)) return from;
  const visited = (seen ?? new Set()).add(item);
  return Object.values(item).reduce(
    (entry: Trie<Traced[]>, field) => descendFields(entry, field, visited),
    from,
  );
}

export interface CompiledFunction<Args extends unknown[], Result> {
  (...args: Args): Result;
  /** The same call, leaving the event loop free. It takes its place in the device's order of work at once. */
  async(...args: Args): Promise<Result>;
}

/**
 * Compiles a function into one fused program per signature: the tensors' shapes, dtypes and devices, and the
 * values of other arguments. Captured JavaScript values are fixed when it is traced; variables are not.
 */
export function jit<Args extends unknown[] = Tensor[], Result = Tensor>(
  f: (...args: Args) => Result,
): CompiledFunction<Args, Result> {
  checkFunction("jit", f);
  let cache = new Trie<Traced[]>();
  let traceCount = 0;

  const traceAgain = (args: Args): Traced => {
    if (++traceCount % (mostTraces + 1) === 0) cache = new Trie();
    if (traceCount === tracesBeforeWarning) {
      const advice = "Pass numbers that change as tensors, and keep to a few shapes.";
      process.emitWarning(
        `jit has compiled ${f.name || "a function"} ${traceCount} times. ${advice}`,
        "TenspoolWarning",
      );
    }
    return Traced.of((tracer) => {
      const declare = (tensor: Tensor): Tensor =>
        tensor instanceof Variable ? tensor : tracer.declare(tensor.layout, deviceOf(tensor));
      return f(...(mapTensors(args, declare) as Args));
    });
  };

  const tracedFor = (args: Args, tensors: Tensor[]): Traced => {
    const entry = descend(cache.child(findDevice(undefined)).child(context.autocast), args, tensors);
    entry.value ??= [];
    let traced = entry.value.find((each) => each.current);
    if (traced === undefined) {
      traced = traceAgain(args);
      entry.value.push(traced);
    }
    return traced;
  };

  const run = (...args: Args): Result => {
    const tensors: Tensor[] = [];
    return isObserved() ? withValues(f(...args)) : (tracedFor(args, tensors).run(tensors) as Result);
  };
  return Object.assign(run, {
    async async(...args: Args): Promise<Result> {
      const tensors: Tensor[] = [];
      return isObserved()
        ? withValues(f(...args))
        : (tracedFor(args, tensors).runInBackground(tensors) as Result);
    },
  });
}
