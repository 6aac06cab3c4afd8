import type { Value } from "../graph/graph.ts";
import { type DType, isComplex, partOf } from "../types/dtype.ts";
import { allAxes, checkInteger, checkNumber, normalizeAxis } from "../types/shape.ts";
import { partsOf } from "./complex.ts";
import { composite, type Emitter, firstDType } from "./define.ts";
import {
  abs,
  add,
  div,
  equal,
  exp,
  isFinite as finite,
  isNan,
  log,
  mul,
  notEqual,
  pow,
  sqrt,
  square,
  sub,
  where,
} from "./elementwise/index.ts";
import {
  countOver,
  floating,
  foldMax,
  foldMin,
  foldSum,
  meanOver,
  type ReduceAttrs,
  realFloat,
  reduction,
} from "./reductions.ts";
import { along, window } from "./slicing.ts";
import { sort } from "./sorting.ts";
import { convert, reshape, stopGradient, transpose } from "./views.ts";

function measureOf(dtype: DType): DType {
  return partOf(floating(dtype));
}

function squaredSize(x: Value): Value {
  if (!isComplex(x.dtype)) return square(x);
  const { re, im } = partsOf(x);
  return add(square(re), square(im));
}

/** A root or power whose gradient at 0 is 0, as in PyTorch, and not infinite. */
function levelAtZero(x: Value, raise: (x: Value) => Value): Value {
  const isZero = equal(x, 0);
  return where(isZero, 0, raise(where(isZero, 1, x)));
}

export interface SpreadAttrs extends ReduceAttrs {
  /** What to take from the count before dividing by it. */
  readonly correction: number;
}

/** In two passes, so that a large mean costs no accuracy. */
function spread(name: string, finish: (variance: Value) => Value): Emitter<SpreadAttrs> {
  return reduction<SpreadAttrs>(name, {
    defaults: { correction: 0 },
    dtype(dtype, { correction }) {
      checkNumber(name, "correction", correction);
      return measureOf(dtype);
    },
    over(given, axes, _, { correction }) {
      const x = convert(given, floating(given.dtype));
      const total = foldSum([squaredSize(sub(x, meanOver(x, axes)))], { axes });
      return finish(div(total, Math.max(0, countOver(x, axes) - correction)));
    },
  });
}

export const variance = spread("variance", (variance) => variance);
export const std = spread("std", (variance) => levelAtZero(variance, sqrt));

export const logSumExp = reduction("logSumExp", {
  dtype: (dtype) => realFloat("logSumExp", dtype),
  over(given, axes, dtype) {
    const x = convert(given, dtype);
    const greatest = stopGradient([foldMax([x], { axes })]);
    const shift = where(finite(greatest), greatest, 0);
    return add(log(foldSum([exp(sub(x, shift))], { axes })), shift);
  },
});

export const countNonzero = reduction("countNonzero", {
  dtype: () => "int64",
  over: (x, axes, dtype) => foldSum([convert(convert(x, "bool"), dtype)], { axes }),
});

/** The elements along the axes count as one vector. */
export const norm = reduction<ReduceAttrs & { ord: number }>("norm", {
  defaults: { ord: 2 },
  dtype(dtype, { ord }) {
    checkNumber("norm", "ord", ord);
    return measureOf(dtype);
  },
  over(given, axes, dtype, { ord }) {
    const x = convert(given, floating(given.dtype));
    const total = (terms: Value): Value => foldSum([terms], { axes });
    if (ord === 2) return levelAtZero(total(squaredSize(x)), sqrt);
    if (ord === 1) return total(abs(x));
    if (ord === 0) return total(convert(notEqual(x, 0), dtype));
    if (ord === Infinity) return (countOver(x, axes) === 0 ? foldSum : foldMax)([abs(x)], { axes });
    if (ord === -Infinity) return foldMin([abs(x)], { axes });
    const raised = (base: Value, power: number): Value =>
      ord < 0 ? pow(base, power) : levelAtZero(base, (size) => pow(size, power));
    return raised(total(raised(abs(x), ord)), 1 / ord);
  },
});

/** Interpolates between the two nearest elements in sorted order. Any NaN makes it NaN. */
function quantileOver(given: Value, axes: readonly number[], dtype: DType, q: number): Value {
  const kept = allAxes(given.rank).filter((axis) => !axes.includes(axis));
  const [count, axis] = [countOver(given, axes), kept.length];
  const rows = reshape([transpose([convert(given, dtype)], { axes: [...kept, ...axes] })], {
    shape: [...kept.map((each) => given.shape[each]), count],
  });
  const sorted = sort([rows], { axis, descending: false });
  const place = q * (count - 1);
  const [low, high, last] = [Math.floor(place), Math.ceil(place), count - 1].map((at) =>
    window([sorted], along(sorted.shape, axis, at, 1)),
  );
  const share = place % 1;
  return where(isNan(last), last, share === 0 ? low : add(mul(low, 1 - share), mul(high, share)));
}

export const median = reduction("median", {
  dtype: floating,
  needsElements: true,
  over: (x, axes, dtype) => quantileOver(x, axes, dtype, 0.5),
});

export const quantile = reduction<ReduceAttrs & { q: number }>("quantile", {
  dtype(dtype, { q }) {
    checkNumber("quantile", "q", q, 0, 1);
    return floating(dtype);
  },
  needsElements: true,
  over: (x, axes, dtype, { q }) => quantileOver(x, axes, dtype, q),
});

/** Differences of neighbours, taken `n` times. For bools, whether they differ. */
export const diff = composite<{ n: number; axis: number }>({
  name: "diff",
  defaults: { n: 1, axis: -1 },
  widens: true,
  dtypes: firstDType,
  shapes([shape], attrs) {
    const axis = normalizeAxis("diff", attrs.axis, shape.length);
    const [size, n] = [shape[axis], checkInteger("diff", "n", attrs.n, 0)];
    return [shape.with(axis, size && Math.max(0, size - n))];
  },
  decompose([x], attrs, [{ shape }]) {
    const axis = normalizeAxis("diff", attrs.axis, x.rank);
    if (shape[axis] === 0) return [window([x], along(x.shape, axis, 0, 0))];
    let rest = x;
    while (rest.shape[axis] > shape[axis]) {
      const [later, earlier] = [1, 0].map((start) =>
        window([rest], along(rest.shape, axis, start, rest.shape[axis] - 1)),
      );
      rest = (x.dtype === "bool" ? notEqual : sub)(later, earlier);
    }
    return [rest];
  },
});
