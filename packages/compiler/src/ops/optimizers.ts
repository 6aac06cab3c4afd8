import type { TensorSpec } from "../types/shape.ts";
import { composite } from "./define.ts";
import { add, div, mul, pow, rsqrt, sqrt, square, sub } from "./elementwise/index.ts";
import { convert } from "./views.ts";

export interface AdamAttrs {
  readonly beta1: number;
  readonly beta2: number;
  readonly epsilon: number;
  readonly weightDecay: number;
  /** Decay shrinks the weights (AdamW), and is no part of the gradient. */
  readonly decoupled: boolean;
}

const adamState = [0, 1, 2, 3];

/** Inputs: weights, first moment, second moment, step count, gradient, learning rate. */
export const adam = composite<AdamAttrs>({
  name: "adam",
  arity: 6,
  widens: true,
  updates: adamState,
  dtypes: (inputs: readonly TensorSpec[]) => adamState.map((position) => inputs[position].dtype),
  shapes: (shapes) => adamState.map((position) => shapes[position]),
  gradient: "blocked",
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

    const gradient = decoupled || weightDecay === 0 ? given : add(given, mul(weights, weightDecay));
    const nextMean = add(mul(mean, beta1), mul(gradient, 1 - beta1));
    const nextVariance = add(mul(variance, beta2), mul(square(gradient), 1 - beta2));
    const scale = add(mul(sqrt(nextVariance), correction), epsilon);
    return [sub(mul(weights, kept), div(mul(nextMean, stepSize), scale)), nextMean, nextVariance, step];
  },
});
