import type { Kernel } from "../../kernel/kernel.ts";
import { dtypes } from "../../types/dtype.ts";
import { allAxes, sizeOfShape } from "../../types/shape.ts";

/** In the order of `Mode` in the CPU device. With "rows" the minor dims are reduced, with "columns" the major. */
export const modes = ["map", "rows", "columns"] as const;

export type Pair = readonly [major: number, minor: number];

/**
 * The domain as a matrix whose major and minor index each run over some of the dims. A task is a rectangle of
 * it that one thread takes, and a block a rectangle of that whose values fit in the first-level cache.
 */
export interface Blocking {
  readonly mode: (typeof modes)[number];
  readonly dims: readonly [major: readonly number[], minor: readonly number[]];
  readonly size: Pair;
  readonly task: Pair;
  readonly block: Pair;
}

const workspaceBytes = 24 * 1024;
/** Up to here, a row's values stay in the workspace from one pass to the next. */
const residentLength = 4096;
/** Elements times instructions: enough to be worth handing to another thread. */
const taskWork = 1 << 16;
/** Multiply-adds, likewise. */
const productTaskWork = 1 << 19;

function ceilTo(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Equal shares of at most `most`, give or take the rounding to whole vectors. */
function evenShare(total: number, most: number, multiple = 1): number {
  return Math.min(total, ceilTo(total / Math.ceil(total / most), multiple));
}

function blockElements({ body }: Kernel): number {
  const uniforms = body.filter((each) => each.level === "uniform").length;
  const width = Math.max(4, ...body.map((each) => (each.level === "element" ? dtypes[each.dtype].bytes : 0)));
  return Math.max(256, Math.min(2048, 2 ** Math.floor(Math.log2(workspaceBytes / ((uniforms + 3) * width)))));
}

function splitDims({ dims, product }: Kernel): Pick<Blocking, "mode" | "dims"> {
  const all = allAxes(dims.length);
  const reduced = all.filter((dim) => dims[dim].reduced);
  const kept = all.filter((dim) => !dims[dim].reduced);
  if (reduced.length > 0) {
    return dims[dims.length - 1].reduced
      ? { mode: "rows", dims: [kept, reduced] }
      : { mode: "columns", dims: [reduced, kept] };
  }
  let first = dims.length - 1;
  if (product) {
    first = dims.length;
    for (let covered = 1; covered < product.n; ) covered *= dims[--first].size;
  }
  return { mode: "map", dims: [all.slice(0, first), all.slice(first)] };
}

/** Every task packs its share of both operands again, so tasks are few and near square. */
function productTask(
  { batch, m, n, k }: NonNullable<Kernel["product"]>,
  threads: number,
  byRows: boolean,
): Pair {
  const matrices = sizeOfShape(batch);
  const worthwhile = Math.max(1, Math.floor((matrices * m * n * k) / productTaskWork));
  const tasks = Math.min(
    worthwhile,
    threads === 1 ? 1 : threads * Math.ceil((matrices * m * n) / threads / 2 ** 20),
  );
  if (matrices >= tasks) return [m * Math.ceil(matrices / Math.min(worthwhile, 4 * tasks)), n];
  let [down, across] = [1, 1];
  while (matrices * down * across < tasks) {
    if (m / down > (byRows ? Math.min(32, n / across) : n / across)) down *= 2;
    else across *= 2;
  }
  return [Math.min(m, ceilTo(m / down, 4)), Math.min(n, ceilTo(n / across, 16))];
}

/** Whether some access crosses cache lines at every step along the minor dims, but not along the major. */
function transposes({ body }: Kernel, [major, minor]: Blocking["dims"]): boolean {
  return body.some((each) => {
    if (!("access" in each) || major.length === 0) return false;
    const { strides } = each.access;
    return Math.abs(strides[minor[minor.length - 1]]) > 8 && strides[major[major.length - 1]] === 1;
  });
}

/** With `splitsRows`, a task may take only part of what is reduced, and leaves a partial result. */
export function chooseBlocking(kernel: Kernel, threads: number, splitsRows: boolean): Blocking {
  const { mode, dims } = splitDims(kernel);
  const [majorSize, minorSize] = dims.map((side) => sizeOfShape(side.map((dim) => kernel.dims[dim].size)));
  const size: Pair = [majorSize, minorSize];
  const elements = blockElements(kernel);
  const blockOf = (width: number, height = majorSize): Pair => [
    Math.max(1, Math.min(height, Math.floor(elements / width))),
    width,
  ];

  if (kernel.product) {
    // The forward product gave each thread some rows of a weight. Updating those keeps them in its cache.
    const updatesVariable = kernel.body.some((each) => each.kind === "store" && each.access.buffer.variable);
    const task = productTask(kernel.product, threads, updatesVariable);
    const width = evenShare(task[1], elements, 16);
    // A lone row of a tile can be worked on where it lies.
    return {
      mode,
      dims,
      size,
      task,
      block: task[1] < minorSize && width >= 64 ? [1, width] : blockOf(width, task[0]),
    };
  }

  let block = blockOf(evenShare(minorSize, elements, 16));
  if (mode === "rows" && minorSize <= residentLength) block = blockOf(minorSize);
  else if (mode === "map" && transposes(kernel, dims)) block = blockOf(Math.min(minorSize, 32));

  // Sizes alone decide how a sum is cut up, so that the number of threads does not change its rounding.
  const taskElements = Math.max(taskWork / kernel.body.length, (majorSize * minorSize) / 256);
  const span = (side: 0 | 1, other: number): number =>
    Math.min(size[side], ceilTo(taskElements / other, block[side]));
  let task: Pair;
  if (kernel.body.some((each) => each.kind === "scatter")) task = size;
  else if (mode === "columns") {
    task = splitsRows
      ? [Math.min(majorSize, Math.max(32, span(0, block[1]))), block[1]]
      : [majorSize, span(1, majorSize)];
  } else {
    const width = mode === "rows" && !splitsRows ? minorSize : span(1, block[0]);
    task = [span(0, width), width];
  }
  return { mode, dims, size, task, block };
}
