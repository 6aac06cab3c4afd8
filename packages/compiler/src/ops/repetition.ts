import { invalidArgument } from "../errors.ts";
import type { Value } from "../graph/graph.ts";
import {
  type Axes,
  agree,
  checkInteger,
  checkIntegers,
  type Dim,
  formatShape,
  normalizeAxis,
  productOfDims,
  type Shape,
} from "../types/shape.ts";
import { coordinates } from "./constants.ts";
import { composite, firstDType } from "./define.ts";
import { check } from "./effects.ts";
import { greaterEqual } from "./elementwise/index.ts";
import { checkIndexDType, gatherBroadcast } from "./indexing.ts";
import { cumsum } from "./scans.ts";
import { searchSorted } from "./searching.ts";
import { along, concat, window } from "./slicing.ts";
import { broadcastTo, convert, flat, reshape } from "./views.ts";

/** Gives the shorter of the two leading ones. */
function aligned<Size extends Dim>(
  shape: readonly Size[],
  repeats: readonly number[],
): [(Size | 1)[], number[]] {
  const ones = (count: number): 1[] => new Array(Math.max(0, count)).fill(1);
  return [
    [...ones(repeats.length - shape.length), ...shape],
    [...ones(shape.length - repeats.length), ...repeats],
  ];
}

export const tile = composite<{ repeats: readonly number[] }>({
  name: "tile",
  dtypes: firstDType,
  shapes([shape], attrs) {
    for (const count of checkIntegers("tile", "repeats", attrs.repeats))
      checkInteger("tile", "a count", count, 0);
    const [sizes, repeats] = aligned(shape, attrs.repeats);
    return [sizes.map((size, axis) => productOfDims([size, repeats[axis]]))];
  },
  decompose([x], attrs, [{ shape }]) {
    const [sizes, repeats] = aligned(x.shape, attrs.repeats);
    const spaced = reshape([x], { shape: sizes.flatMap((size) => [1, size]) });
    const copies = broadcastTo([spaced], { shape: sizes.flatMap((size, axis) => [repeats[axis], size]) });
    return [reshape([copies], { shape })];
  },
});

/** Without an axis, the op works on the elements in row-major order. */
function shapeAlong(op: string, shape: Shape, axis: number | undefined): [Shape, number] {
  return axis === undefined ? [[productOfDims(shape)], 0] : [shape, normalizeAxis(op, axis, shape.length)];
}

function valueAlong(x: Value, axis: number | undefined): [Value, number] {
  return axis === undefined ? [flat(x), 0] : [x, normalizeAxis("repeat", axis, x.rank)];
}

export const repeat = composite<{ repeats: number; axis: number | undefined }>({
  name: "repeat",
  dtypes: firstDType,
  shapes([given], attrs) {
    const [shape, axis] = shapeAlong("repeat", given, attrs.axis);
    return [
      shape.with(axis, productOfDims([shape[axis], checkInteger("repeat", "a count", attrs.repeats, 0)])),
    ];
  },
  decompose([given], attrs, [{ shape }]) {
    const [x, axis] = valueAlong(given, attrs.axis);
    const spaced = reshape([x], { shape: x.shape.toSpliced(axis + 1, 0, 1) });
    return [
      reshape([broadcastTo([spaced], { shape: spaced.shape.with(axis + 1, attrs.repeats) })], { shape }),
    ];
  },
});

/** The second input has a count for each entry, and they add up to `total`. */
export const repeatEach = composite<{ total: number; axis: number | undefined }>({
  name: "repeatEach",
  arity: 2,
  dtypes([x, counts]) {
    checkIndexDType("repeat", "counts", counts);
    return [x.dtype];
  },
  shapes([given, counts], attrs) {
    const [shape, axis] = shapeAlong("repeat", given, attrs.axis);
    if (counts.length !== 1 || !agree(counts[0], shape[axis])) {
      throw invalidArgument(
        "repeat",
        `needs one count or ${formatShape([shape[axis]])} counts, got ${formatShape(counts)}.`,
      );
    }
    return [shape.with(axis, attrs.total)];
  },
  decompose([given, counts], attrs, [{ shape }]) {
    const [x, axis] = valueAlong(given, attrs.axis);
    const checked = check([greaterEqual(counts, 0), convert(counts, "int64")], {
      code: "InvalidArgument",
      message: "repeat: a count must be at least 0, got ",
      after: ".",
    });
    const sources = searchSorted([cumsum([checked], { axis: 0 }), coordinates(shape, axis)], {
      side: "right",
    });
    return [gatherBroadcast(x, sources, axis)];
  },
});

interface RollAttrs {
  readonly shift: number | readonly number[];
  readonly axis: Axes;
}

/** Pairs of an axis and its shift. One shift serves every axis. */
function shifts({ shift, axis }: RollAttrs, rank: number): [number, number][] {
  const axes = axis === undefined ? [0] : [axis].flat().map((each) => normalizeAxis("roll", each, rank));
  const amounts = Array.isArray(shift) ? shift : axes.map(() => shift);
  if (amounts.length !== axes.length) {
    throw invalidArgument("roll", `needs one shift per axis, got ${amounts.length} for ${axes.length}.`);
  }
  return axes.map((each, position) => [each, checkInteger("roll", "a shift", amounts[position])]);
}

export const roll = composite<RollAttrs>({
  name: "roll",
  dtypes: firstDType,
  shapes([shape], attrs) {
    shifts(attrs, shape.length);
    return [shape];
  },
  decompose([x], attrs) {
    let rolled = attrs.axis === undefined ? flat(x) : x;
    const { shape } = rolled;
    for (const [axis, shift] of shape.includes(0) ? [] : shifts(attrs, x.rank)) {
      const size = shape[axis];
      const moved = ((shift % size) + size) % size;
      const parts = [along(shape, axis, size - moved, moved), along(shape, axis, 0, size - moved)];
      rolled = concat(
        parts.map((part) => window([rolled], part)),
        { axis },
      );
    }
    return [reshape([rolled], { shape: x.shape })];
  },
});
