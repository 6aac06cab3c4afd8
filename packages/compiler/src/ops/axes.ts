import { invalidArgument } from "../errors.ts";
import {
  type Axes,
  allAxes,
  type Dim,
  formatShape,
  normalizeAxes,
  normalizeAxis,
  productOfDims,
  type Shape,
} from "../types/shape.ts";
import { composite, type Emitter, firstDType } from "./define.ts";
import { reversed } from "./slicing.ts";
import { movedOrder, reshape, transpose } from "./views.ts";

function reshaping<Attrs>(
  name: string,
  shapeOf: (shape: Shape, attrs: Attrs) => Shape,
  defaults?: Partial<Attrs>,
): Emitter<Attrs> {
  return composite({
    name,
    defaults,
    dtypes: firstDType,
    shapes: ([shape], attrs) => [shapeOf(shape, attrs)],
    decompose: (inputs, _, [{ shape }]) => [reshape(inputs, { shape })],
  });
}

/** The axes are those of the result. */
export const expandDims = reshaping<{ axis: number | readonly number[] }>(
  "expandDims",
  (shape, { axis }) => {
    const rank = shape.length + [axis].flat().length;
    const added = normalizeAxes("expandDims", axis, rank);
    const rest = [...shape];
    return allAxes(rank).map((each) => (added.includes(each) ? 1 : (rest.shift() as Dim)));
  },
  { axis: 0 },
);

export const squeeze = reshaping<{ axis: Axes }>("squeeze", (shape, { axis }) => {
  if (axis === undefined) {
    if (!shape.includes(null)) return shape.filter((dim) => dim !== 1);
    throw invalidArgument(
      "squeeze",
      `name the axis, as any unknown size of ${formatShape(shape)} could be 1.`,
    );
  }
  const axes = normalizeAxes("squeeze", axis, shape.length);
  const wrong = axes.find((each) => (shape[each] ?? 1) !== 1);
  if (wrong !== undefined)
    throw invalidArgument("squeeze", `axis ${wrong} must have size 1, got ${formatShape(shape)}.`);
  return shape.filter((_, each) => !axes.includes(each));
});

export const flatten = reshaping<{ startAxis: number; endAxis: number }>(
  "flatten",
  (shape, { startAxis, endAxis }) => {
    const [start, end] = [startAxis, endAxis].map((axis) =>
      normalizeAxis("flatten", axis, shape.length || 1),
    );
    if (start > end) {
      throw invalidArgument(
        "flatten",
        `startAxis ${startAxis} comes after endAxis ${endAxis} in ${formatShape(shape)}.`,
      );
    }
    return shape.toSpliced(start, end - start + 1, productOfDims(shape.slice(start, end + 1)));
  },
  { startAxis: 0, endAxis: -1 },
);

function permuting<Attrs>(name: string, orderOf: (shape: Shape, attrs: Attrs) => number[]): Emitter<Attrs> {
  return composite({
    name,
    dtypes: firstDType,
    shapes: ([shape], attrs) => [orderOf(shape, attrs).map((axis) => shape[axis])],
    decompose: ([x], attrs) => [transpose([x], { axes: orderOf(x.shape, attrs) })],
  });
}

export const moveAxes = permuting<{ source: Axes; destination: Axes }>("moveAxis", (shape, attrs) => {
  const [sources, destinations] = [attrs.source, attrs.destination].map((axes) =>
    normalizeAxes("moveAxis", [axes].flat() as number[], shape.length),
  );
  if (sources.length !== destinations.length) {
    throw invalidArgument(
      "moveAxis",
      `each axis needs one destination, got [${sources.join(", ")}] and [${destinations.join(", ")}].`,
    );
  }
  return movedOrder(shape.length, sources, destinations);
});

export const swapAxes = permuting<{ first: number; second: number }>("swapAxes", (shape, attrs) => {
  const [first, second] = [attrs.first, attrs.second].map((axis) =>
    normalizeAxis("swapAxes", axis, shape.length),
  );
  return allAxes(shape.length).with(first, second).with(second, first);
});

export function checkMatrices(op: string, shape: Shape): Shape {
  if (shape.length >= 2) return shape;
  throw invalidArgument(op, `needs a tensor of rank 2 or more, got ${formatShape(shape)}.`);
}

export const matrixTranspose = permuting<void>("matrixTranspose", (shape) => {
  const rank = checkMatrices("matrixTranspose", shape).length;
  return movedOrder(rank, [rank - 1], [rank - 2]);
});

export const flip = composite<{ axis: Axes }>({
  name: "flip",
  dtypes: firstDType,
  shapes([shape], { axis }) {
    normalizeAxes("flip", axis, shape.length);
    return [shape];
  },
  decompose: ([x], { axis }) => [reversed(x, normalizeAxes("flip", axis, x.rank))],
});
