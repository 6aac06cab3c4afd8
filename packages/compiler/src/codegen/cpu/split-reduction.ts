import type { Instruction, Kernel } from "../../kernel/kernel.ts";
import { splitIntoPhases } from "../../kernel/phases.ts";
import { sizeOfShape } from "../../types/shape.ts";
import { rowMajorStrides } from "../../types/strides.ts";

export interface SplitReduction {
  /** Each part of a row is reduced by itself; part p's stores go `p * rows` elements further on. */
  readonly first: Kernel;
  /** Reduces the parts, and does the work that follows. */
  readonly second: Kernel;
}

/** Cuts a kernel of a single pass in two. */
export function splitReduction(kernel: Kernel, parts: number): SplitReduction {
  const { uniform, rows: before, passes } = splitIntoPhases(kernel, false);
  const [{ elements, rows: after }] = passes;
  const kept = kernel.dims.filter((dim) => !dim.reduced);
  const rows = sizeOfShape(kept.map((dim) => dim.size));
  const rowStrides = rowMajorStrides(kernel.dims.map((dim) => (dim.reduced ? 1 : dim.size)));
  const restride = (strides: readonly number[], across: number): number[] => [
    across,
    ...strides.filter((_, dim) => !kernel.dims[dim].reduced),
  ];

  const stores: Instruction[] = [];
  const second: Instruction[] = [];
  const moved = new Map<Instruction, Instruction>();
  const move = (instruction: Instruction): void => {
    const copy = {
      ...instruction,
      operands: instruction.operands.map((each) => moved.get(each) as Instruction),
    };
    if ("access" in copy) copy.access = { ...copy.access, strides: restride(copy.access.strides, 0) };
    if (copy.kind === "index") copy.strides = restride(copy.strides, 0);
    moved.set(instruction, copy);
    second.push(copy);
  };
  for (const instruction of [...uniform, ...before]) move(instruction);
  for (const reduce of elements.filter((each) => each.kind === "reduce")) {
    const { dtype } = reduce;
    const buffer = { dtype, size: parts * rows, aligned: true, variable: false };
    const access = { buffer, offset: 0, strides: rowStrides };
    stores.push({ kind: "store", access, dtype, operands: [reduce], level: "row" });
    const strides = restride(rowStrides, rows);
    const load: Instruction = {
      kind: "load",
      access: { ...access, strides },
      dtype,
      operands: [],
      level: "element",
    };
    const total = { ...reduce, operands: [load] };
    moved.set(reduce, total);
    second.push(load, total);
  }
  for (const instruction of after) move(instruction);

  return {
    first: { dims: kernel.dims, body: [...uniform, ...before, ...elements, ...stores] },
    second: { dims: [{ size: parts, reduced: true }, ...kept], body: second },
  };
}
