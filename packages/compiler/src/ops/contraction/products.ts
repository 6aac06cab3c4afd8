import { invalidArgument } from "../../errors.ts";
import type { Value } from "../../graph/graph.ts";
import { isComplex } from "../../types/dtype.ts";
import {
  agree,
  allAxes,
  broadcastShapes,
  checkInteger,
  type Dim,
  formatShape,
  normalizeAxes,
  normalizeAxis,
  productOfDims,
  type Shape,
} from "../../types/shape.ts";
import { composite, type Emitter } from "../define.ts";
import { conj, mul } from "../elementwise/index.ts";
import { productDType } from "../matmul.ts";
import { convert, flat, reshape } from "../views.ts";
import { contract } from "./contract.ts";
import { type Labelling, parseEquation } from "./equation.ts";

function formatShapes(shapes: readonly Shape[]): string {
  return shapes.map(formatShape).join(" and ");
}

function contractedShape(op: string, shapes: readonly Shape[], { inputs, output }: Labelling): Shape {
  const sizes = new Map<string, Dim>();
  for (const [position, shape] of shapes.entries()) {
    const labels = inputs[position];
    for (const [axis, label] of labels.entries()) {
      const [size, known] = [shape[axis], sizes.has(label) ? (sizes.get(label) as Dim) : 1];
      const broadcasts = size === 1 || known === 1 || agree(size, known);
      if (!broadcasts || !agree(size, shape[labels.indexOf(label)])) {
        throw invalidArgument(
          op,
          `the axes labelled "${label}" must have one size, got ${formatShapes(shapes)}.`,
        );
      }
      sizes.set(label, broadcastShapes(op, [[known], [size]])[0]);
    }
  }
  return output.map((label) => sizes.get(label) as Dim);
}

interface Contraction<Attrs> {
  readonly arity: number | readonly [number, number];
  readonly defaults?: Partial<Attrs>;
  readonly conjugatesFirst?: true;
  label(shapes: readonly Shape[], attrs: Attrs): Labelling;
}

function contraction<Attrs>(
  name: string,
  { arity, defaults, conjugatesFirst, label }: Contraction<Attrs>,
): Emitter<Attrs> {
  return composite({
    name,
    arity,
    defaults,
    widens: true,
    autocast: "narrow",
    dtypes: productDType(name),
    shapes: (shapes, attrs) => [contractedShape(name, shapes, label(shapes, attrs))],
    decompose(values, attrs, [{ dtype }]) {
      const { inputs, output } = label(
        values.map((value) => value.shape),
        attrs,
      );
      const operand = (value: Value, position: number): Value =>
        convert(conjugatesFirst && position === 0 && isComplex(value.dtype) ? conj(value) : value, dtype);
      return [
        contract(
          values.map((value, position) => ({ value: operand(value, position), labels: inputs[position] })),
          output,
        ),
      ];
    },
  });
}

export const einsum = contraction<{ equation: string }>("einsum", {
  arity: [1, Infinity],
  label: (shapes, { equation }) => parseEquation(equation, shapes),
});

/** So many of the last axes of one tensor and the first of the other, or a list of axes for each. */
export type PairedAxes = number | readonly [number | readonly number[], number | readonly number[]];

function checkPaired(
  op: string,
  [a, b]: readonly Shape[],
  first: readonly number[],
  second: readonly number[],
): void {
  if (first.length === second.length && first.every((axis, pair) => agree(a[axis], b[second[pair]]))) return;
  const axes = `[${first.join(", ")}] and [${second.join(", ")}]`;
  throw invalidArgument(op, `axes ${axes} must have the same sizes, got ${formatShapes([a, b])}.`);
}

/** Sums over the paired axes, and keeps the others of each tensor in turn. */
function pairing(
  op: string,
  [a, b]: readonly Shape[],
  first: readonly number[],
  second: readonly number[],
): Labelling {
  checkPaired(op, [a, b], first, second);
  const left = a.map((_, axis) => `a${axis}`);
  const right = b.map((_, axis) => left[first[second.indexOf(axis)]] ?? `b${axis}`);
  const output = [...left, ...right].filter((label) => left.includes(label) !== right.includes(label));
  return { inputs: [left, right], output };
}

export const tensordot = contraction<{ axes: PairedAxes }>("tensordot", {
  arity: 2,
  defaults: { axes: 2 },
  label([a, b], { axes }) {
    if (Array.isArray(axes) && axes.length === 2) {
      const [first, second] = [a, b].map((shape, side) =>
        normalizeAxes("tensordot", axes[side], shape.length),
      );
      return pairing("tensordot", [a, b], first, second);
    }
    const count = checkInteger("tensordot", "the number of axes", axes, 0, Math.min(a.length, b.length));
    return pairing("tensordot", [a, b], allAxes(a.length).slice(a.length - count), allAxes(count));
  },
});

/** As NumPy's: the last axis of one tensor meets the last but one of the other. */
export const dot = contraction<void>("dot", {
  arity: 2,
  label: ([a, b]) =>
    a.length === 0 || b.length === 0
      ? pairing("dot", [a, b], [], [])
      : pairing("dot", [a, b], [a.length - 1], [Math.max(0, b.length - 2)]),
});

export const vecdot = contraction<{ axis: number }>("vecdot", {
  arity: 2,
  defaults: { axis: -1 },
  conjugatesFirst: true,
  label(shapes, { axis }) {
    const axes = shapes.map((shape) => normalizeAxis("vecdot", axis, shape.length));
    checkPaired("vecdot", shapes, [axes[0]], [axes[1]]);
    const others = shapes.map((shape, side) => shape.toSpliced(axes[side], 1));
    const output = broadcastShapes("vecdot", others).map((_, each) => `${each}`);
    const inputs = others.map(({ length }, side) =>
      output.slice(output.length - length).toSpliced(axes[side], 0, "vector"),
    );
    return { inputs, output };
  },
});

/** Each tensor counts as a vector of its elements. */
export const outer = composite({
  name: "outer",
  arity: 2,
  dtypes: productDType("outer"),
  shapes: (shapes) => [shapes.map(productOfDims)],
  decompose: ([a, b], _, [{ dtype }]) => [
    mul(reshape([convert(a, dtype)], { shape: [-1, 1] }), flat(convert(b, dtype))),
  ],
});
