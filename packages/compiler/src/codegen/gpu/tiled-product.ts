import type { Access, Product } from "../../kernel/kernel.ts";
import { dtypes } from "../../types/dtype.ts";
import { sizeOfShape } from "../../types/shape.ts";
import type { Step } from "../backend.ts";
import { kernelSource, launchStep } from "./launch.ts";
import { Parameters } from "./parameters.ts";
import { block } from "./source.ts";

/** A block of 16 x 16 threads makes a tile of 64 x 64, each thread 4 x 4 of it in registers. */
const tile = 64;

/** Products with fewer batch dims share this many's source. */
const commonBatchRank = 2;

const definitions = `constexpr int tile = ${tile}, depth = 16;
// The padding spreads a column of the panel over the banks of shared memory.
using Panel = T[depth][tile + 4];

// Copies [tile, depth] of a matrix, with zeros past its edges. Threads walk whichever axis is contiguous.
__device__ __forceinline__ void fill(Panel& panel, const T* from, Index lines, Index lineStride, Index length, Index stride) {
  #pragma unroll
  for (int turn = 0; turn < tile * depth / 256; ++turn) {
    const int position = turn * 256 + threadIdx.y * 16 + threadIdx.x;
    const int line = stride == 1 ? position / depth : position % tile;
    const int step = stride == 1 ? position % depth : position / tile;
    panel[step][line] = line < lines && step < length ? from[line * lineStride + step * stride] : T(0);
  }
}`;

const multiplication = `__shared__ __align__(16) Panel left;
__shared__ __align__(16) Panel right;
T total[4][4] = {};
for (Index done = 0; done < p.k; done += depth) {
  fill(left, a + top * p.aLine + done * p.aStep, p.m - top, p.aLine, p.k - done, p.aStep);
  fill(right, b + side * p.bLine + done * p.bStep, p.n - side, p.bLine, p.k - done, p.bStep);
  __syncthreads();
  // Each panel is summed apart, which keeps rounding errors small when k is large.
  T part[4][4] = {};
  #pragma unroll
  for (int step = 0; step < depth; ++step) {
    T x[4], y[4];
    loadLanes(x, left[step] + threadIdx.y * 4, 1);
    loadLanes(y, right[step] + threadIdx.x * 4, 1);
    #pragma unroll
    for (int cell = 0; cell < 16; ++cell) part[cell / 4][cell % 4] = multiplyAdd(x[cell / 4], y[cell % 4], part[cell / 4][cell % 4]);
  }
  #pragma unroll
  for (int cell = 0; cell < 16; ++cell) total[cell / 4][cell % 4] += part[cell / 4][cell % 4];
  __syncthreads();
}
#pragma unroll
for (int cell = 0; cell < 16; ++cell) {
  const Index row = top + threadIdx.y * 4 + cell / 4, column = side + threadIdx.x * 4 + cell % 4;
  if (row < p.m && column < p.n) c[row * p.n + column] = total[cell / 4][cell % 4];
}`;

/** The product for when no library takes it. One source per dtype serves every transposition. */
export function tiledProductStep({ batch, m, n, k, a, b, c }: Product): Step {
  const { dtype } = c.buffer;
  const [tilesDown, tilesAcross] = [Math.ceil(m / tile), Math.ceil(n / tile)];
  const [aLine, aStep] = a.strides.slice(-2);
  const [bStep, bLine] = b.strides.slice(-2);
  const p = new Parameters();
  const integers = { m, n, k, aLine, aStep, bLine, bStep, tilesDown, tilesAcross };
  for (const [name, value] of Object.entries(integers)) p.integer(name, value);

  const matrices: [string, Access][] = Object.entries({ a, b, c });
  const findMatrices = Array.from({ length: Math.max(commonBatchRank, batch.length) }, (_, inward) => {
    const dim = batch.length - 1 - inward;
    const size = p.integer(`batch${inward}`, dim < 0 ? 1 : batch[dim]);
    const moves = matrices.map(([name, { strides }]) => {
      const stride = p.integer(`${name}Batch${inward}`, dim < 0 ? 0 : strides[dim]);
      return `${name} += rest % (unsigned int)${size} * ${stride};`;
    });
    return [moves, `rest /= (unsigned int)${size};`];
  });
  const body = [
    matrices.map(([name, access]) => `T* ${name} = ${p.address(name, access)};`),
    "unsigned int rest = blockIdx.x / (unsigned int)p.tilesAcross;",
    "const Index side = (Index)(blockIdx.x % (unsigned int)p.tilesAcross) * tile;",
    "const Index top = (Index)(rest % (unsigned int)p.tilesDown) * tile;",
    "rest /= (unsigned int)p.tilesDown;",
    findMatrices,
    multiplication.split("\n"),
  ];
  const code = kernelSource({
    index: "long long",
    maxThreads: 256,
    definitions: [
      `using T = ${dtypes[dtype].cType};`,
      `__device__ __forceinline__ T multiplyAdd(T x, T y, T z) { return ::${dtype === "float32" ? "fmaf" : "fma"}(x, y, z); }`,
      definitions,
      block("struct Parameters", p.fields, "};"),
    ],
    parameter: "Parameters p",
    body,
  });
  return launchStep(
    code,
    { grid: [tilesDown * tilesAcross * sizeOfShape(batch), 1], block: [16, 16] },
    p.words,
  );
}
