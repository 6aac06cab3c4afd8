import {
  type Dim,
  describeValue,
  invalidArgument,
  type AxisSlice as SliceAttribute,
} from "@tenspool/compiler";
import type { SizeLike } from "../tensor/size.ts";

type Bound = SizeLike | null | undefined;

/** An index, `[start, stop, step]` as in Python, or null for all. */
export type AxisSlice = Bound | readonly Bound[];

/** In a graph, null is a size that is not known yet, and undefined an open end. */
function bound(given: Bound): Dim | undefined {
  return (given ?? undefined) as Dim | undefined;
}

export function sliceAttribute(op: string, slices: readonly AxisSlice[]): SliceAttribute[] {
  if (!Array.isArray(slices))
    throw invalidArgument(op, `the slices go in an array, got ${describeValue(slices)}.`);
  return slices.map((each) => (Array.isArray(each) ? each.map(bound) : bound(each as Bound)));
}
