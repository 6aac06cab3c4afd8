import { constantView, restride, temporaryView, type View, windowView } from "../lowering/view.ts";
import { widenHalf } from "../types/dtype.ts";
import { sizeOfShape } from "../types/shape.ts";
import { type Emitter, firstDType, primitive } from "./define.ts";
import { add } from "./elementwise/index.ts";

/** Along one axis, `count` windows that begin `stride` apart, each of `size` taps that lie `dilation` apart. */
export interface Slide {
  readonly count: number;
  readonly stride: number;
  readonly size: number;
  readonly dilation: number;
}

interface WindowsAttrs {
  /** The first of the neighbouring axes that the slides run along. */
  readonly axis: number;
  readonly slides: readonly Slide[];
}

function replaceAxes<Item>(
  items: readonly Item[],
  { axis, slides }: WindowsAttrs,
  pair: (slide: Slide, item: Item) => Item[],
): Item[] {
  return items.toSpliced(
    axis,
    slides.length,
    ...slides.flatMap((slide, at) => pair(slide, items[axis + at])),
  );
}

function windowsView(view: View, attrs: WindowsAttrs): View {
  return restride(
    view,
    replaceAxes(view.shape, attrs, ({ count, size }) => [count, size]),
    replaceAxes(view.strides, attrs, ({ stride, dilation }, step) => [stride * step, dilation * step]),
  );
}

/** A view in which each sliding axis has become two: the window, and the tap within it. */
export const windows: Emitter<WindowsAttrs> = primitive({
  name: "windows",
  dtypes: firstDType,
  shapes: ([shape], attrs) => [replaceAxes(shape, attrs, ({ count, size }) => [count, size])],
  gradient: ({ inputs: [x], cotangents, attrs }) => [overlapAdd(cotangents, { ...attrs, shape: x.shape })],
  batch: ({ inputs, attrs: { axis, slides } }) => [windows(inputs, { axis: axis + 1, slides })],
  lower: (_, [x], attrs) => [windowsView(x, attrs)],
});

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** Cuts a view of windows into as few parts as can be, so that no part holds an element twice. */
function disjointParts(view: View, { axis, slides }: WindowsAttrs): View[] {
  return slides.reduce(
    (parts, { count, stride, size, dilation }, at) => {
      // Two taps meet only if they are a multiple of the first number apart, and their windows of the second.
      const [taps, windows] = [stride, dilation].map(
        (step) => step / greatestCommonDivisor(stride, dilation),
      );
      const byTaps = Math.ceil(size / taps) <= Math.ceil(count / windows);
      const [cut, total, most] = byTaps ? [axis + 2 * at + 1, size, taps] : [axis + 2 * at, count, windows];
      return parts.flatMap((part) =>
        Array.from({ length: Math.ceil(total / most) }, (_, piece) =>
          windowView(part, {
            starts: part.shape.map((_, each) => (each === cut ? piece * most : 0)),
            steps: part.shape.map(() => 1),
            sizes: part.shape.with(cut, Math.min(most, total - piece * most)),
          }),
        ),
      );
    },
    [view],
  );
}

/** Zeros of `shape`, with each value added where `windows` would have read it. */
export const overlapAdd: Emitter<WindowsAttrs & { shape: readonly number[] }> = primitive({
  name: "overlapAdd",
  dtypes: firstDType,
  shapes: (_, { shape }) => [shape],
  gradient: ({ cotangents, attrs: { axis, slides } }) => [windows(cotangents, { axis, slides })],
  batch: ({ inputs, size, attrs: { axis, slides, shape } }) => [
    overlapAdd(inputs, { axis: axis + 1, slides, shape: [size, ...shape] }),
  ],
  lower(to, [x], attrs) {
    if (x.shape.includes(0)) return [constantView(0, x.dtype, attrs.shape)];
    const parts = disjointParts(x, attrs);
    const dtype = parts.length > 1 ? widenHalf(x.dtype) : x.dtype;
    const firstFills = sizeOfShape(parts[0].shape) === sizeOfShape(attrs.shape);
    const result = firstFills ? temporaryView(dtype, attrs.shape) : to.zeros(dtype, attrs.shape);
    disjointParts(windowsView(result, attrs), attrs).forEach((target, at) => {
      const part = to.convert(parts[at], dtype);
      to.store(target, at === 0 ? part : to.apply(add.at(dtype), [target, part], target.shape));
    });
    return [to.convert(result, x.dtype)];
  },
});
