import { describeValue, invalidArgument } from "../errors.ts";
import type { Value } from "../graph/graph.ts";
import { isFloat } from "../types/dtype.ts";
import { allAxes, compatible, formatShape, normalizeAxis, type Shape, sizeOfShape } from "../types/shape.ts";
import { coordinates } from "./constants.ts";
import { composite } from "./define.ts";
import { check } from "./effects.ts";
import {
  add,
  div,
  equal,
  exp,
  greaterEqual,
  less,
  log,
  logicalAnd,
  logicalOr,
  mul,
  neg,
  sub,
  where,
} from "./elementwise/index.ts";
import { checkIndexDType } from "./indexing.ts";
import { floating, foldMax, foldSum, meanOver, realFloat } from "./reductions.ts";
import { convert, reshape, stopGradient } from "./views.ts";

function axesOf(x: Value, axis: number): { axes: number[] } {
  return { axes: [normalizeAxis("softmax", axis, x.rank)] };
}

/** With the largest at 0 nothing overflows, and softmax does not change. */
function shifted(x: Value, axis: number): Value {
  const scores = convert(x, floating(x.dtype));
  return sub(scores, stopGradient([foldMax([scores], axesOf(x, axis))]));
}

function logNormalizer(scores: Value, axis: number): Value {
  return log(foldSum([exp(scores)], axesOf(scores, axis)));
}

function shapeWithAxis(op: string): (shapes: readonly Shape[], attrs: { axis: number }) => Shape[] {
  return ([shape], { axis }) => {
    normalizeAxis(op, axis, shape.length);
    return [shape];
  };
}

export const softmax = composite<{ axis: number }>({
  name: "softmax",
  defaults: { axis: -1 },
  widens: true,
  dtypes: ([x]) => [realFloat("softmax", x.dtype)],
  shapes: shapeWithAxis("softmax"),
  gradient: ({ outputs: [y], cotangents: [g], attrs }) => [
    mul(y, sub(g, foldSum([mul(g, y)], axesOf(y, attrs.axis)))),
  ],
  decompose([x], { axis }) {
    const weights = exp(shifted(x, axis));
    return [mul(weights, div(1, foldSum([weights], axesOf(x, axis))))];
  },
});

export const logSoftmax = composite<{ axis: number }>({
  name: "logSoftmax",
  defaults: { axis: -1 },
  widens: true,
  dtypes: ([x]) => [realFloat("logSoftmax", x.dtype)],
  shapes: shapeWithAxis("logSoftmax"),
  gradient: ({ outputs: [y], cotangents: [g], attrs }) => [
    sub(g, mul(exp(y), foldSum([g], axesOf(y, attrs.axis)))),
  ],
  decompose([x], { axis }) {
    const scores = shifted(x, axis);
    return [sub(scores, logNormalizer(scores, axis))];
  },
});

export type LossReduction = "mean" | "sum" | "none";

export function lossShape(op: string, shape: Shape, reduction: LossReduction): Shape {
  if (reduction !== "mean" && reduction !== "sum" && reduction !== "none") {
    throw invalidArgument(op, `reduction must be "mean", "sum" or "none", got ${describeValue(reduction)}.`);
  }
  return reduction === "none" ? shape : [];
}

export interface CrossEntropyAttrs {
  readonly axis: number | undefined;
  readonly reduction: LossReduction;
  readonly ignoreIndex: number | undefined;
  readonly labelSmoothing: number;
}

function classAxis(rank: number, { axis }: CrossEntropyAttrs): number {
  return normalizeAxis("crossEntropy", axis ?? Math.min(1, rank - 1), rank);
}

/** The targets are class numbers, or probabilities in the shape of the logits. */
export const crossEntropy = composite<CrossEntropyAttrs>({
  name: "crossEntropy",
  arity: 2,
  widens: true,
  defaults: { reduction: "mean", labelSmoothing: 0 },
  dtypes([logits, targets], { labelSmoothing }) {
    if (!isFloat(logits.dtype))
      throw invalidArgument("crossEntropy", `logits must be floats, got ${logits.dtype}.`);
    if (targets.shape?.length !== logits.shape?.length && targets.shape && logits.shape) {
      checkIndexDType("crossEntropy", "labels", targets);
    }
    if (!(labelSmoothing >= 0 && labelSmoothing <= 1)) {
      throw invalidArgument(
        "crossEntropy",
        `labelSmoothing must be from 0 to 1, got ${describeValue(labelSmoothing)}.`,
      );
    }
    return [logits.dtype];
  },
  shapes([logits, targets], attrs) {
    const labels = logits.toSpliced(classAxis(logits.length, attrs), 1);
    if (!compatible(targets, labels) && !compatible(targets, logits)) {
      const needs = `logits ${formatShape(logits)} need labels ${formatShape(labels)}`;
      throw invalidArgument("crossEntropy", `${needs}, got ${formatShape(targets)}.`);
    }
    return [lossShape("crossEntropy", labels, attrs.reduction)];
  },
  decompose([logits, targets], attrs, [{ dtype, shape }]) {
    const { reduction, ignoreIndex, labelSmoothing } = attrs;
    const axis = classAxis(logits.rank, attrs);
    const axes = [axis];
    const scores = shifted(logits, axis);
    const normalizer = logNormalizer(scores, axis);
    let ignored: Value | undefined;
    let losses: Value;
    if (targets.rank === logits.rank) {
      losses = neg(foldSum([mul(convert(targets, dtype), sub(scores, normalizer))], { axes }));
    } else {
      const classes = logits.shape[axis];
      const labels = reshape([convert(targets, "int64")], { shape: normalizer.shape });
      const inRange = logicalAnd(greaterEqual(labels, 0), less(labels, classes));
      ignored = ignoreIndex === undefined ? undefined : equal(labels, ignoreIndex);
      const checked = check([ignored ? logicalOr(inRange, ignored) : inRange, labels], {
        code: "OutOfRange",
        message: "crossEntropy: label ",
        after: ` is out of range for ${classes} classes.`,
      });
      const isLabel = equal(coordinates(logits.shape, axis), checked);
      losses = sub(normalizer, foldSum([where(isLabel, scores, 0)], { axes }));
    }
    if (labelSmoothing > 0) {
      losses = add(
        mul(losses, 1 - labelSmoothing),
        mul(sub(normalizer, meanOver(scores, axes)), labelSmoothing),
      );
    }
    if (ignored) losses = where(ignored, 0, losses);
    if (reduction === "none") return [reshape([losses], { shape })];
    const everything = { axes: allAxes(logits.rank) };
    const total = foldSum([losses], everything);
    const count = ignored ? foldSum([where(ignored, 0n, 1n)], everything) : sizeOfShape(losses.shape);
    return [reshape([reduction === "sum" ? total : div(total, count)], { shape })];
  },
});
