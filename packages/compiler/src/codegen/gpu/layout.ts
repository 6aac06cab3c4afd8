import type { Access, Instruction, Kernel } from "../../kernel/kernel.ts";
import { dtypes } from "../../types/dtype.ts";
import { sizeOfShape } from "../../types/shape.ts";
import { spanOf } from "../../types/strides.ts";
import type { IndexType } from "./launch.ts";
import type { Parameters } from "./parameters.ts";

/** The widest load and store. */
const packBytes = 16;

/** Leaves room for a loop counter that overshoots its end. */
const maxNarrowIndex = 2 ** 30;

/** 64-bit arithmetic takes several instructions on a GPU, so it is kept for the tensors that need it. */
export function indexTypeOf({ dims, body }: Kernel): IndexType {
  const sizes = dims.map((dim) => dim.size);
  const spans = body.map((each) => ("access" in each ? spanOf(sizes, each.access.strides).size : 0));
  return Math.max(sizeOfShape(sizes), ...spans) <= maxNarrowIndex ? "int" : "long long";
}

/** Whether `width` neighbours along the innermost dim always form one aligned word. */
export function isPacked({ buffer, offset, strides }: Access, width: number): boolean {
  const outer = [offset, ...strides.slice(0, -1)];
  return buffer.aligned && strides.at(-1) === 1 && outer.every((step) => step % width === 0);
}

/** How many neighbours along the innermost dim a thread should take at once. */
export function widthOf(body: readonly Instruction[], most: number): number {
  const moving = body.flatMap((each) =>
    (each.kind === "load" || each.kind === "store") && each.access.strides.at(-1) === 1 ? [each] : [],
  );
  if (moving.length === 0) return 1;
  const width = Math.min(most, ...moving.map((each) => packBytes / dtypes[each.dtype].bytes));
  // Lanes that are stored one by one would coalesce worse than a thread per element.
  const packed = moving.filter((each) => isPacked(each.access, width));
  const worthwhile =
    packed.length > 0 && moving.every((each) => each.kind === "load" || packed.includes(each));
  return worthwhile ? width : 1;
}

/** A dim, named by its position, and the number of steps along it. */
export interface Axis {
  readonly dim: number;
  readonly steps: number;
  /** How far one step moves the coordinate. */
  readonly scale: number;
}

/** The kernel's reduced dims, or its others. The innermost dim is walked `width` elements at a time. */
export function axesOf({ dims }: Kernel, reduced: boolean, width: number): Axis[] {
  return dims.flatMap(({ size, reduced: isReduced }, dim) => {
    const scale = dim === dims.length - 1 ? width : 1;
    return isReduced === reduced ? [{ dim, steps: size / scale, scale }] : [];
  });
}

/** Declares the coordinate `x<dim>` of each axis, from a position in their row-major walk. */
export function locate(position: string, axes: readonly Axis[], index: IndexType, p: Parameters): string[] {
  const lines: string[] = [];
  let rest = position;
  for (const { dim, steps, scale } of axes.toReversed()) {
    let step = rest;
    if (dim !== axes[0].dim) {
      const count = p.integer(`steps${dim}`, steps);
      const outer =
        index === "int" ? `quotient(${rest}, ${p.divider(`by${dim}`, steps)})` : `${rest} / ${count}`;
      lines.push(`const Index outer${dim} = ${outer};`);
      step = `(${rest} - outer${dim} * ${count})`;
      rest = `outer${dim}`;
    }
    lines.push(`const Index x${dim} = ${step}${scale === 1 ? "" : ` * ${scale}`};`);
  }
  return lines;
}
