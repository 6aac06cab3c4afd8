import { describeValue, invalidArgument } from "../../errors.ts";
import type { Value } from "../../graph/graph.ts";
import { isInexact } from "../../types/dtype.ts";
import { allAxes, compatible, formatShape, type Shape, sizeOfShape } from "../../types/shape.ts";
import { composite, type Emitter, firstDType, firstShape } from "../define.ts";
import { assertAll } from "../effects.ts";
import {
  abs,
  add,
  div,
  equal,
  exp,
  greaterEqual,
  less,
  lessEqual,
  log,
  log1p,
  logicalAnd,
  maximum,
  mul,
  neg,
  square,
  sub,
  where,
} from "../elementwise/index.ts";
import { foldSum } from "../reductions.ts";
import { checkBroadcastsTo, convert, reshape } from "../views.ts";
import { smoothRelu } from "./activations.ts";
import { commonFloat } from "./checks.ts";

export type LossReduction = "mean" | "sum" | "none";

export function lossShape(
  op: string,
  shape: Shape,
  reduction: string,
  others: readonly string[] = [],
): Shape {
  if (reduction === "none") return shape;
  const known = ["mean", ...others, "sum"];
  if (known.includes(reduction)) return [];
  const words = `${known.map(describeValue).join(", ")} or "none"`;
  throw invalidArgument(op, `reduction must be ${words}, got ${describeValue(reduction)}.`);
}

export function total(x: Value): Value {
  return reshape([foldSum([x], { axes: allAxes(x.rank) })], { shape: [] });
}

/** Inputs: predictions, targets of the same shape, and then any weights, which broadcast to it. */
function pointwiseLoss<Attrs extends object = object>(
  name: string,
  losses: (inputs: readonly Value[], attrs: Attrs) => Value,
  { weights = 0, batchMean = false } = {},
): Emitter<Attrs & { reduction: LossReduction | "batchmean" }> {
  return composite({
    name,
    arity: [2, 2 + weights],
    widens: true,
    autocast: "wide",
    // Targets such as 0 and 1 may well be integers or bools.
    dtypes: ([x, ...others]) => [commonFloat(name, [x, ...others.filter(({ dtype }) => isInexact(dtype))])],
    shapes([x, targets, ...factors], { reduction }) {
      // Broadcasting [n, 1] against [n] would quietly compare every pair.
      if (!compatible(x, targets)) {
        const got = `${formatShape(x)} and ${formatShape(targets)}`;
        throw invalidArgument(name, `the input and the target must have one shape, got ${got}.`);
      }
      for (const factor of factors) checkBroadcastsTo(`${name}: a weight`, factor, x);
      return [lossShape(name, x, reduction, batchMean ? ["batchmean"] : [])];
    },
    decompose(inputs, attrs, [{ dtype }]) {
      const each = losses(
        inputs.map((input) => convert(input, dtype)),
        attrs,
      );
      if (attrs.reduction === "none") return [each];
      const counts = { sum: 1, mean: sizeOfShape(each.shape), batchmean: each.shape[0] ?? 1 };
      return [div(total(each), counts[attrs.reduction])];
    },
  });
}

function huber([x, targets]: readonly Value[], delta: number): Value {
  const error = sub(x, targets);
  return where(less(abs(error), delta), mul(square(error), 0.5), mul(sub(abs(error), delta / 2), delta));
}

function distance([x, targets]: readonly Value[]): Value {
  return abs(sub(x, targets));
}

export const mseLoss = pointwiseLoss("mseLoss", ([x, targets]) => square(sub(x, targets)));
export const l1Loss = pointwiseLoss("l1Loss", distance);
export const huberLoss = pointwiseLoss<{ delta: number }>("huberLoss", (inputs, { delta }) =>
  huber(inputs, delta),
);
export const smoothL1Loss = pointwiseLoss<{ beta: number }>("smoothL1Loss", (inputs, { beta }) =>
  beta === 0 ? distance(inputs) : div(huber(inputs, beta), beta),
);

export const klDiv = pointwiseLoss<{ logTarget: boolean }>(
  "klDiv",
  ([x, targets], { logTarget }) => {
    if (logTarget) return mul(exp(targets), sub(targets, x));
    return mul(targets, sub(log(where(equal(targets, 0), 1, targets)), x));
  },
  { batchMean: true },
);

/** As in PyTorch, a certain and wrong prediction has a finite loss and a finite gradient. */
const surprise = composite({
  name: "surprise",
  arity: 2,
  dtypes: firstDType,
  shapes: firstShape,
  gradient: ({ inputs: [p, targets], cotangents: [g] }) => [
    div(mul(g, sub(p, targets)), maximum(mul(p, sub(1, p)), 1e-12)),
    mul(g, sub(log1p(neg(p)), log(p))),
  ],
  decompose: ([p, targets]) => [
    sub(mul(sub(targets, 1), maximum(log1p(neg(p)), -100)), mul(targets, maximum(log(p), -100))),
  ],
});

export const binaryCrossEntropy = pointwiseLoss(
  "binaryCrossEntropy",
  ([p, targets, weight]) => {
    assertAll(
      logicalAnd(greaterEqual(p, 0), lessEqual(p, 1)),
      "binaryCrossEntropy: probabilities must be from 0 to 1. For raw scores, use binaryCrossEntropyWithLogits.",
    );
    return mul(surprise([p, targets]), weight ?? 1);
  },
  { weights: 1 },
);

/** With `weighsPositives`, the first weight is for the positive examples. */
export const binaryCrossEntropyWithLogits = pointwiseLoss<{ weighsPositives: boolean }>(
  "binaryCrossEntropyWithLogits",
  ([x, targets, ...weights], { weighsPositives }) => {
    const positive = weighsPositives ? weights.shift() : undefined;
    const factor = positive ? add(mul(sub(positive, 1), targets), 1) : 1;
    return mul(add(mul(sub(1, targets), x), mul(smoothRelu(neg(x)), factor)), weights[0] ?? 1);
  },
  { weights: 2 },
);
