import { allAxes } from "../types/shape.ts";
import { isRowMajor } from "../types/strides.ts";
import { transposeView, type View } from "./view.ts";

/**
 * The order in which to walk views of one shape, and the order that undoes it. Convolutions give images whose
 * axis 1 lies innermost. Work on such an image keeps that layout, so nothing is transposed between layers.
 */
export function workingOrder(views: readonly View[]): [inward: number[], outward: number[]] {
  const plain = allAxes(views[0].shape.length);
  const inward = [...plain.toSpliced(1, 1), 1];
  const isChannelsLast = (view: View): boolean => {
    if (view.strides[1] !== 1 || isRowMajor(view.shape, view.strides)) return false;
    const { shape, strides } = transposeView(view, inward);
    // It may be a window of a larger image, as the gradient of padding is.
    const steps = strides.filter((_, axis) => shape[axis] > 1);
    return steps.every((step, at) => step > (steps[at + 1] ?? 0));
  };
  if (plain.length < 3 || !views.some(isChannelsLast)) return [plain, plain];
  return [inward, plain.map((axis) => inward.indexOf(axis))];
}
