import { allAxes, checkIntegers, normalizeAxis, type Shape } from "@tenspool/compiler";
import { checkTensor } from "./operand.ts";
import type { Tensor } from "./tensor.ts";

/** The size of an axis that is unknown while a function is traced. */
export class Size {
  /** @internal */
  readonly tensor: Tensor;
  readonly axis: number;

  /** @internal */
  constructor(tensor: Tensor, axis: number) {
    this.tensor = tensor;
    this.axis = axis;
  }
}

export type SizeLike = number | Size;

/** A number where the size is known. Either way `reshape`, `slice` and the creation ops take it. */
export function sizeOf(x: Tensor, axis: number): SizeLike {
  const { shape } = checkTensor("sizeOf", x).layout;
  if (shape === null) return new Size(x, checkIntegers("sizeOf", "the axis", [axis])[0]);
  return shape[normalizeAxis("sizeOf", axis, shape.length)] ?? new Size(x, axis);
}

/** The whole shape in that form. */
export function sizesOf(x: Tensor): SizeLike[] {
  return allAxes(x.rank).map((axis) => sizeOf(x, axis));
}

/** A checked copy, for an op's attributes. Tracing turns each Size into what the op's rules see as unknown. */
export function shapeAttribute(op: string, shape: readonly SizeLike[]): Shape {
  checkIntegers(
    op,
    "a shape",
    Array.isArray(shape) ? shape.map((size) => (size instanceof Size ? 1 : size)) : shape,
  );
  return [...shape] as Shape;
}
