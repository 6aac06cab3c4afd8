import { describeValue, invalidArgument, type Op } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Applies an op to arguments that must all be tensors, and gives its first result. */
export function call<Attrs>(
  { op }: { readonly op: Op<Attrs> },
  inputs: readonly Tensor[],
  attrs: Attrs,
): Tensor {
  for (const input of inputs) checkTensor(op.name, input);
  return apply(op, inputs, attrs)[0];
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

/** A trace keeps its attributes, so the caller's arrays are copied. */
export function copied<List>(list: List): List {
  return Array.isArray(list) ? (list.map(copied) as List) : list;
}

export function checkNumber(
  op: string,
  name: string,
  value: number,
  least = -Infinity,
  most = Infinity,
): number {
  if (typeof value === "number" && value >= least && value <= most) return value;
  const range =
    most < Infinity ? ` from ${least} to ${most}` : least > -Infinity ? ` of at least ${least}` : "";
  throw invalidArgument(op, `${name} must be a number${range}, got ${describeValue(value)}.`);
}
