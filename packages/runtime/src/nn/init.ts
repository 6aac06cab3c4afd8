import { describeValue, formatShape, invalidArgument, sizeOfShape } from "@tenspool/compiler";
import { checkNumber, checkOptions } from "../ops/call.ts";
import { fullLike } from "../ops/creation.ts";
import { where } from "../ops/elementwise.ts";
import * as random from "../random.ts";
import { Variable } from "../variable.ts";
import { placement } from "./parameters.ts";

// Each of these overwrites a variable, and returns it.

function checkVariable(op: string, target: Variable): Variable {
  if (target instanceof Variable) return target;
  throw invalidArgument(op, `expected a variable, got ${describeValue(target)}.`);
}

export function constant(target: Variable, value: number): Variable {
  return checkVariable("init.constant", target).assign(fullLike(target, value));
}

export function zeros(target: Variable): Variable {
  return constant(target, 0);
}

export function ones(target: Variable): Variable {
  return constant(target, 1);
}

export function uniform(
  target: Variable,
  options: Pick<random.UniformOptions, "low" | "high"> = {},
): Variable {
  checkOptions("init.uniform", options, ["low", "high"]);
  return checkVariable("init.uniform", target).assign(
    random.uniform(target.shape, { ...options, ...placement(target) }),
  );
}

export function normal(target: Variable, options: Pick<random.NormalOptions, "mean" | "std"> = {}): Variable {
  checkOptions("init.normal", options, ["mean", "std"]);
  return checkVariable("init.normal", target).assign(
    random.normal(target.shape, { ...options, ...placement(target) }),
  );
}

const mostRedraws = 500;

/** Normal values, drawn again until they lie from `low` to `high`. As in PyTorch, those are -2 and 2 at any `std`. */
export function truncNormal(
  target: Variable,
  options: Omit<random.NormalOptions & random.UniformOptions, "dtype" | "device"> = {},
): Variable {
  const op = "init.truncNormal";
  const { mean, std, low = -2, high = 2 } = checkOptions(op, options, ["mean", "std", "low", "high"]);
  checkNumber(op, "high", high, checkNumber(op, "low", low));
  const settings = { mean, std, ...placement(checkVariable(op, target)) };
  let values = random.normal(target.shape, settings);
  for (let round = 0; round < mostRedraws; round++) {
    const outside = values.less(low).logicalOr(values.greater(high));
    if (!outside.any().item()) return target.assign(values);
    values = where(outside, random.normal(target.shape, settings), values);
  }
  throw invalidArgument(op, `too little of the distribution lies from ${low} to ${high}. Widen the bounds.`);
}

const gains = { linear: 1, sigmoid: 1, tanh: 5 / 3, relu: Math.SQRT2, selu: 3 / 4 };

export type Nonlinearity = keyof typeof gains | "leakyRelu";

/** The factor that makes up for what an activation does to the spread of its input. */
export function calculateGain(nonlinearity: Nonlinearity, negativeSlope = 0.01): number {
  const op = "init.calculateGain";
  if (nonlinearity === "leakyRelu")
    return Math.sqrt(2 / (1 + checkNumber(op, "negativeSlope", negativeSlope) ** 2));
  if (Object.hasOwn(gains, nonlinearity)) return gains[nonlinearity];
  const known = `${Object.keys(gains).join(", ")} or leakyRelu`;
  throw invalidArgument(op, `the nonlinearity must be ${known}, got ${describeValue(nonlinearity)}.`);
}

export interface XavierOptions {
  readonly gain?: number;
}

export interface KaimingOptions {
  /** "fanIn", the default, keeps the spread of activations, and "fanOut" that of gradients. */
  readonly mode?: "fanIn" | "fanOut";
  /** "leakyRelu" by default, with a `negativeSlope` of 0. */
  readonly nonlinearity?: Nonlinearity;
  readonly negativeSlope?: number;
}

function fansOf(op: string, target: Variable): { fanIn: number; fanOut: number } {
  const { shape } = checkVariable(op, target);
  if (shape.length < 2)
    throw invalidArgument(op, `needs a weight [out, in, ...], got ${formatShape(shape)}.`);
  const [fanOut, fanIn] = [0, 1].map((axis) => Math.max(1, shape[axis] * sizeOfShape(shape.slice(2))));
  return { fanIn, fanOut };
}

function xavierDeviation(op: string, target: Variable, options: XavierOptions): number {
  const { gain = 1 } = checkOptions(op, options, ["gain"]);
  const { fanIn, fanOut } = fansOf(op, target);
  return checkNumber(op, "gain", gain, 0) * Math.sqrt(2 / (fanIn + fanOut));
}

function kaimingDeviation(op: string, target: Variable, options: KaimingOptions): number {
  const {
    mode = "fanIn",
    nonlinearity = "leakyRelu",
    negativeSlope = 0,
  } = checkOptions(op, options, ["mode", "nonlinearity", "negativeSlope"]);
  if (mode !== "fanIn" && mode !== "fanOut") {
    throw invalidArgument(op, `mode must be "fanIn" or "fanOut", got ${describeValue(mode)}.`);
  }
  return calculateGain(nonlinearity, negativeSlope) / Math.sqrt(fansOf(op, target)[mode]);
}

function uniformWithDeviation(target: Variable, deviation: number): Variable {
  const high = Math.sqrt(3) * deviation;
  return uniform(target, { low: -high, high });
}

export function xavierUniform(target: Variable, options: XavierOptions = {}): Variable {
  return uniformWithDeviation(target, xavierDeviation("init.xavierUniform", target, options));
}

export function xavierNormal(target: Variable, options: XavierOptions = {}): Variable {
  return normal(target, { std: xavierDeviation("init.xavierNormal", target, options) });
}

export function kaimingUniform(target: Variable, options: KaimingOptions = {}): Variable {
  return uniformWithDeviation(target, kaimingDeviation("init.kaimingUniform", target, options));
}

export function kaimingNormal(target: Variable, options: KaimingOptions = {}): Variable {
  return normal(target, { std: kaimingDeviation("init.kaimingNormal", target, options) });
}
