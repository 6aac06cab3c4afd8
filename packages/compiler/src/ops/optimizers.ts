import type { Value } from "../graph/graph.ts";
import type { Op } from "../graph/op.ts";
import { allAxes } from "../types/shape.ts";
import { filled } from "./constants.ts";
import { composite } from "./define.ts";
import { add, div, equal, mul, pow, rsqrt, sqrt, square, sub, where } from "./elementwise/index.ts";
import { convert } from "./views.ts";

export interface AdamAttrs {
  readonly beta1: number;
  readonly beta2: number;
  readonly epsilon: number;
  readonly weightDecay: number;
  /** Decay shrinks the weights (AdamW), and is no part of the gradient. */
  readonly decoupled: boolean;
}

/** The rules of an update whose first inputs are variables, which it replaces. */
function updating(
  count: number,
): Pick<Op, "widens" | "updates" | "dtypes" | "shapes"> & { gradient: "blocked" } {
  return {
    widens: true,
    updates: allAxes(count),
    dtypes: (inputs) => inputs.slice(0, count).map(({ dtype }) => dtype),
    shapes: (shapes) => shapes.slice(0, count),
    gradient: "blocked",
  };
}

function withDecay(gradient: Value, weights: Value, weightDecay: number): Value {
  return weightDecay === 0 ? gradient : add(gradient, mul(weights, weightDecay));
}

function descend(weights: Value, direction: Value, rate: Value): Value {
  return sub(weights, mul(direction, convert(rate, weights.dtype)));
}

/** Inputs: weights, first moment, second moment, step count, gradient, learning rate. */
export const adam = composite<AdamAttrs>({
  name: "adam",
  arity: 6,
  ...updating(4),
  decompose(
    [weights, mean, variance, steps, given, rate],
    { beta1, beta2, epsilon, weightDecay, decoupled },
  ) {
    // The scalars come first, so that nothing stands between the kernels that are to be fused.
    const { dtype } = weights;
    const step = add(steps, 1);
    const time = convert(step, "float64");
    const stepSize = convert(div(rate, sub(1, pow(beta1, time))), dtype);
    const correction = convert(rsqrt(sub(1, pow(beta2, time))), dtype);
    const kept = decoupled && weightDecay !== 0 ? convert(sub(1, mul(rate, weightDecay)), dtype) : 1;

    const gradient = decoupled ? given : withDecay(given, weights, weightDecay);
    const nextMean = add(mul(mean, beta1), mul(gradient, 1 - beta1));
    const nextVariance = add(mul(variance, beta2), mul(square(gradient), 1 - beta2));
    const scale = add(mul(sqrt(nextVariance), correction), epsilon);
    return [sub(mul(weights, kept), div(mul(nextMean, stepSize), scale)), nextMean, nextVariance, step];
  },
});

/** Inputs: weights, gradient, learning rate. */
export const sgd = composite<{ weightDecay: number }>({
  name: "sgd",
  arity: 3,
  ...updating(1),
  decompose: ([weights, gradient, rate], { weightDecay }) => [
    descend(weights, withDecay(gradient, weights, weightDecay), rate),
  ],
});

export interface MomentumAttrs {
  readonly momentum: number;
  readonly dampening: number;
  readonly nesterov: boolean;
  readonly weightDecay: number;
}

/** Inputs: weights, velocity, step count, gradient, learning rate. */
export const sgdMomentum = composite<MomentumAttrs>({
  name: "sgdMomentum",
  arity: 5,
  ...updating(3),
  decompose([weights, velocity, steps, given, rate], { momentum, dampening, nesterov, weightDecay }) {
    const step = add(steps, 1);
    // As in PyTorch, the first gradient is taken whole.
    const share = dampening === 0 ? 1 : where(equal(steps, 0), filled(1, weights.dtype), 1 - dampening);
    const gradient = withDecay(given, weights, weightDecay);
    const next = add(mul(velocity, momentum), mul(gradient, share));
    return [descend(weights, nesterov ? add(gradient, mul(next, momentum)) : next, rate), next, step];
  },
});
