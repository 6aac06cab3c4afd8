import {
  blameAttributes,
  checkDType,
  checkIntegers,
  describeValue,
  invalidArgument,
  type Op,
  ops,
  replaceInAttrs,
  TenspoolError,
} from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { apply } from "../dispatch/apply.ts";
import { context } from "../dispatch/context.ts";
import { checkList } from "../ops/joining.ts";
import { randomState } from "../random-state.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable.ts";
import { isPlainObject } from "./tree.ts";

/** Their attributes hold graphs or other ops, which only tracing makes. */
const madeByTracing: readonly { op: unknown }[] = [
  ops.batched,
  ops.cond,
  ops.customGradient,
  ops.sized,
  ops.sizedDraw,
  ops.supersede,
  ops.vjp,
  ops.whileLoop,
  ops.write,
];

const opsByName = new Map(
  Object.values(ops)
    .filter((definition) => !madeByTracing.includes(definition))
    .map(({ op }) => [op.name, op as Op]),
);

/** The names that `runOp` and `GraphBuilder` take. */
export function opNames(): string[] {
  return [...opsByName.keys()].sort();
}

function attributesFor(op: Op, given: Readonly<Record<string, unknown>>): unknown {
  if (!isPlainObject(given))
    throw invalidArgument(op.name, `attributes go in an object, got ${describeValue(given)}.`);
  const attrs = replaceInAttrs({ ...op.defaults, ...given }, (leaf) => {
    if (Object(leaf) !== leaf) return leaf;
    throw invalidArgument(op.name, `attributes must be plain data, got ${describeValue(leaf)}.`);
  }) as Record<string, unknown>;
  if ("dtype" in attrs) checkDType(op.name, attrs.dtype);
  if ("shape" in attrs) checkIntegers(op.name, "a shape", attrs.shape);
  return attrs;
}

/** Runs an op by its name in a graph, with the attributes that a graph shows for it. Gives all of its outputs. */
export function runOp(
  name: string,
  inputs: readonly Tensor[],
  attrs: Readonly<Record<string, unknown>> = {},
): Tensor[] {
  const op = opsByName.get(name);
  if (op === undefined)
    throw new TenspoolError(
      "NotFound",
      `There is no op named ${describeValue(name)}. tp.opNames() lists them.`,
    );
  const operands = checkList(name, inputs).map((input) => checkTensor(name, input));
  if (op.drawMany && operands.length === 0)
    operands.push(randomState(context.tracer?.device ?? findDevice(undefined)));
  for (const position of op.updates ?? []) {
    if (!(operands[position] instanceof Variable))
      throw invalidArgument(name, `input ${position} must be a variable.`);
  }
  try {
    return apply(op, operands, attributesFor(op, attrs), context.tracer?.device ?? findDevice(undefined));
  } catch (error) {
    throw blameAttributes(name, error);
  }
}
