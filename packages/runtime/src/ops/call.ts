import {
  checkNumber,
  deeper,
  describeValue,
  invalidArgument,
  type Op,
  TenspoolError,
} from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { autocastInputs } from "../dispatch/autocast.ts";
import { context } from "../dispatch/context.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Applies an op to arguments that must all be tensors. */
export function callForAll<Attrs>(
  { op }: { readonly op: Op<Attrs> },
  inputs: readonly Tensor[],
  attrs: Attrs,
): Tensor[] {
  for (const input of inputs) checkTensor(op.name, input);
  return apply(op, context.autocast === undefined ? inputs : autocastInputs(op, inputs), attrs);
}

/** The same, for an op with one result. */
export function call<Attrs>(
  definition: { readonly op: Op<Attrs> },
  inputs: readonly Tensor[],
  attrs: Attrs,
): Tensor {
  return callForAll(definition, inputs, attrs)[0];
}

export function checkEager(op: string, advice: string): void {
  if (context.tracer === undefined) return;
  throw new TenspoolError(
    "FailedPrecondition",
    `${op}: the shape of the result depends on values, so it is eager only and cannot be traced. ${advice}`,
  );
}

/** Refuses what would otherwise be ignored: `sum(x, 0)`, or `{ dim: 0 }`. */
export function checkOptions<Options extends object>(
  op: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): Options {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw invalidArgument(
      op,
      `options go in an object like { ${known[0]}: ... }, got ${describeValue(options)}.`,
    );
  }
  for (const key in options) {
    if (!known.includes(key))
      throw invalidArgument(op, `there is no option ${describeValue(key)}. It takes ${known.join(", ")}.`);
  }
  return options;
}

export interface AxisOptions {
  readonly axis?: number;
}

const onlyAxis = ["axis"] as const;

export function axisOption(op: string, options: AxisOptions, fallback: number): number {
  return checkOptions(op, options, onlyAxis).axis ?? fallback;
}

/** A trace keeps its attributes, so the caller's arrays are copied. */
export function copied<List>(list: List, depth = 0): List {
  return Array.isArray(list) ? (Array.from(list, (item) => copied(item, deeper(depth))) as List) : list;
}

export function checkFunction(op: string, value: unknown): void {
  if (typeof value !== "function")
    throw invalidArgument(op, `expected a function, got ${describeValue(value)}.`);
}

export { checkNumber };

/** Checks options that are all numbers, and fills in those not given. */
export function numberOptions<Name extends string>(
  op: string,
  options: Partial<Record<Name, number>>,
  defaults: Record<Name, number>,
  least = -Infinity,
): Record<Name, number> {
  const names = Object.keys(defaults) as Name[];
  checkOptions(op, options, names);
  const numbers = { ...defaults };
  for (const name of names) numbers[name] = checkNumber(op, name, options[name] ?? defaults[name], least);
  return numbers;
}
