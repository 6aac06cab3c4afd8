import { type DType, formatSpec, isInexact } from "@tenspool/compiler";
import { untracked } from "../dispatch/context.ts";
import type { NestedArray } from "../tensor/host-data.ts";
import { noHandle, Symbolic, type Tensor } from "../tensor/tensor.ts";
import { concat } from "./joining.ts";
import { type AxisSlice, slice } from "./manipulation.ts";
import { isTraced, toArray } from "./transfer.ts";

const edge = 3;
const mostShown = 1000;

/** How many elements to show at each end of each axis; outer axes give way first. */
function edgesFor(shape: readonly number[]): number[] {
  const edges = shape.map((size) => (size > 4 * edge ? edge : size));
  const shown = (): number =>
    edges.reduce((count, ends, axis) => count * Math.max(1, Math.min(shape[axis], 2 * ends)), 1);
  for (const least of [edge, 1, 0]) {
    for (let axis = 0; axis < shape.length && shown() > mostShown; axis++)
      edges[axis] = Math.min(edges[axis], least);
  }
  return edges;
}

/** An edge of 0 keeps the first element alone. */
function excerpt(x: Tensor, edges: readonly number[]): Tensor {
  const cut = x.shape.flatMap((size, axis) => (size > Math.max(1, 2 * edges[axis]) ? [axis] : []));
  const corner = (part: Tensor, depth: number): Tensor => {
    if (depth === cut.length) return part;
    const axis = cut[depth];
    const ends: AxisSlice[] = edges[axis] === 0 ? [[0, 1]] : [[0, edges[axis]], [-edges[axis]]];
    const parts = ends.map((end) => corner(slice(part, ...new Array(axis).fill(null), end), depth + 1));
    return concat(parts, { axis });
  };
  return corner(x, 0);
}

function formatValue(value: NestedArray, dtype: DType): string {
  if (typeof value === "object" && "re" in value) {
    const im = formatValue(value.im, dtype);
    return `${formatValue(value.re, dtype)}${im.startsWith("-") ? "" : "+"}${im}i`;
  }
  if (Object.is(value, -0)) return "-0";
  return String(typeof value === "number" && isInexact(dtype) ? Number(value.toPrecision(6)) : value);
}

function formatValues(x: Tensor): string {
  if (x.size === 0) return "[]";
  const edges = edgesFor(x.shape);
  const write = (item: NestedArray, axis: number): string => {
    if (!Array.isArray(item)) return formatValue(item, x.dtype);
    const parts = item.map((each) => write(each, axis + 1));
    if (item.length < x.shape[axis]) parts.splice(Math.max(1, edges[axis]), 0, "...");
    return `[${parts.join(axis === x.rank - 1 ? ", " : `,\n${" ".repeat(axis + 1)}`)}]`;
  };
  return write(toArray(excerpt(x, edges)), 0);
}

/** Never throws, and copies from the device only what it shows. */
export function format(x: Tensor): string {
  const heading = `${x.constructor.name} ${formatSpec(x.layout)} on ${x.device}`;
  if (x.layout instanceof Symbolic || isTraced(x)) return `${heading} (traced)`;
  if (x.handle === noHandle) return `${heading} (disposed)`;
  try {
    return `${heading}${x.rank > 1 ? "\n" : " "}${untracked(() => formatValues(x))}`;
  } catch (error) {
    return `${heading} (${(error as Error).message})`;
  }
}
