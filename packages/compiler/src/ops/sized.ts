import { deeper } from "../errors.ts";
import { emit } from "../graph/builder.ts";
import { anyArity, connects, type Op } from "../graph/op.ts";
import type { Dim, Shape } from "../types/shape.ts";
import { composite, type Emitter } from "./define.ts";

/** Stands in an op's attributes for the size of an axis of one of the extra inputs. */
export class SizeReference {
  readonly input: number;
  readonly axis: number;

  constructor(input: number, axis: number) {
    this.input = input;
    this.axis = axis;
  }
}

export interface SizedAttrs {
  readonly op: Op;
  readonly attrs: unknown;
  /** How many of the inputs are the op's own. The rest are there for their shapes. */
  readonly own: number;
}

/** Rebuilds arrays and plain objects with the other values replaced. Nested ops keep their own attributes. */
export function replaceInAttrs(attrs: unknown, replace: (leaf: unknown) => unknown, depth = 0): unknown {
  if (Array.isArray(attrs)) return attrs.map((item) => replaceInAttrs(item, replace, deeper(depth)));
  if (typeof attrs !== "object" || attrs === null || Object.getPrototypeOf(attrs) !== Object.prototype)
    return replace(attrs);
  return Object.fromEntries(
    Object.entries(attrs).map(([key, item]) => [key, replaceInAttrs(item, replace, deeper(depth))]),
  );
}

/** A nested op's references are to its own inputs, which come earlier, so these are left for it. */
function resolve({ attrs, own }: SizedAttrs, shapes: readonly (Shape | null)[]): unknown {
  return replaceInAttrs(attrs, (leaf): unknown =>
    leaf instanceof SizeReference && leaf.input >= own ? (shapes[leaf.input]?.at(leaf.axis) ?? null) : leaf,
  );
}

function withSizes(name: string, draws: boolean): Emitter<SizedAttrs> {
  const drawMany = (sized: SizedAttrs, count: Dim): SizedAttrs => ({
    ...sized,
    attrs: sized.op.drawMany?.(sized.attrs, count),
  });
  return composite({
    name,
    arity: anyArity,
    connects: (input, { op, attrs, own }) => input < own && connects(op, input, attrs),
    ...(draws ? { updates: [0], drawMany } : {}),
    dtypes: (inputs, sized) =>
      sized.op.dtypes(
        inputs.slice(0, sized.own),
        resolve(
          sized,
          inputs.map((input) => input.shape),
        ),
      ),
    shapes: (shapes, sized) => sized.op.shapes(shapes.slice(0, sized.own), resolve(sized, shapes)),
    shapeAtAnyRank: (sized) => sized.op.shapeAtAnyRank?.(resolve(sized, [])),
    decompose: (inputs, sized) =>
      emit(
        sized.op,
        inputs.slice(0, sized.own),
        resolve(
          sized,
          inputs.map((input) => input.shape),
        ),
      ),
  });
}

/** Another op, whose attributes hold sizes that are not known yet. */
export const sized = withSizes("sized", false);
/** The same, for an op that draws random numbers. */
export const sizedDraw = withSizes("sizedDraw", true);
