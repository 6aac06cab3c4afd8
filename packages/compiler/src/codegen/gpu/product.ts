import type { Access, Kernel, Product } from "../../kernel/kernel.ts";
import { dtypes } from "../../types/dtype.ts";
import type { Step } from "../backend.ts";
import { elementwiseSteps } from "./elementwise.ts";
import { stepKinds } from "./launch.ts";
import { type LibraryEpilogue, matchEpilogue } from "./library-epilogue.ts";
import { tiledProductStep } from "./tiled-product.ts";

/** A library call covers one batch dim, and a second is looped over; past this, one generated launch is better. */
const maxCalls = 256;
const maxLibrarySize = 2 ** 31 - 1;

interface BatchDim {
  readonly size: number;
  /** Of `a`, `b` and `c`. */
  readonly strides: readonly number[];
}

/**
 * The generated product and its epilogue, after a step that offers their work to the vendor's library. The
 * plugin decides, since only it can tell whether the library is installed and takes these operands.
 */
export function productSteps(kernel: Kernel, product: Product): Step[] {
  const epilogue = kernel.body.length === 0 ? [] : elementwiseSteps([kernel]);
  return [...libraryStep(product, matchEpilogue(kernel, product)), tiledProductStep(product), ...epilogue];
}

function libraryStep(product: Product, { bias, relu }: LibraryEpilogue): Step[] {
  const { m, n, k, a, b, c } = product;
  const single: BatchDim = { size: 1, strides: [0, 0, 0] };
  const [inner = single, outer = single, beyond] = mergeBatch(product).sort((x, y) => y.size - x.size);
  if (beyond !== undefined || outer.size > maxCalls) return [];

  const shapes = [k, n, n];
  const layouts = [a, b, c].flatMap((matrix, position) => {
    const [rowStride, columnStride] = matrix.strides.slice(-2);
    const transposed = columnStride !== 1 || rowStride < shapes[position];
    const [batchStride, callStride] = [inner.strides[position], outer.strides[position]];
    const leading = transposed ? columnStride : rowStride;
    return [
      Number(transposed),
      leading,
      batchStride,
      callStride,
      alignmentOf(matrix, [batchStride, callStride]),
    ];
  });
  const sizes = [m, n, k, inner.size, outer.size];
  if ([...sizes, ...layouts].some((value) => value < 0 || value > maxLibrarySize)) return [];

  const params = [dtypes[c.buffer.dtype].bytes, Number(relu), ...sizes, ...layouts];
  const operands = [a, b, c, ...(bias ? [bias] : [])].map(({ buffer, offset }) => ({ buffer, offset }));
  return [{ kind: stepKinds.product, code: "", operands, params }];
}

function mergeBatch({ batch, a, b, c }: Product): BatchDim[] {
  const dims: BatchDim[] = [];
  batch.forEach((size, dim) => {
    if (size === 1) return;
    const strides = [a, b, c].map((matrix) => matrix.strides[dim]);
    const merges = dims.at(-1)?.strides.every((stride, matrix) => stride === size * strides[matrix]);
    dims.push({ size: size * (merges ? (dims.pop() as BatchDim).size : 1), strides });
  });
  return dims;
}

/** In bytes, of the start of every matrix in the batch. */
function alignmentOf({ buffer, offset }: Access, strides: readonly number[]): number {
  const { bytes } = dtypes[buffer.dtype];
  let alignment = buffer.aligned ? 16 : bytes;
  while ([offset, ...strides].some((step) => (step * bytes) % alignment !== 0)) alignment /= 2;
  return alignment;
}
