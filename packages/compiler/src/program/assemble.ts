import type { Step } from "../codegen/backend.ts";
import type { Fault } from "../errors.ts";
import type { Buffer } from "../kernel/kernel.ts";
import { bufferOf, type View } from "../lowering/view.ts";
import { bytesOf, planBuffers } from "../passes/plan-buffers.ts";
import { dtypes } from "../types/dtype.ts";
import { spanOf } from "../types/strides.ts";
import type { Program, ProgramOutput, Slot } from "./program.ts";

export interface Parts {
  readonly inputs: readonly View[];
  readonly outputs: readonly View[];
  readonly steps: readonly Step[];
  readonly written: ReadonlySet<Buffer>;
  readonly faults: readonly Fault[];
}

/** Gives every buffer a slot, or a place in the scratch slot. */
export function assemble({ inputs, outputs, steps, written, faults }: Parts): Program {
  const slots: Slot[] = [];
  const slotOf = new Map<Buffer, number>();
  const addSlot = (buffer: Buffer, role: Slot["role"]): void =>
    void slotOf.set(buffer, slots.push({ role, bytes: bytesOf(buffer) }) - 1);

  const touched = new Set(steps.flatMap((step) => step.operands.map((operand) => operand.buffer)));
  const inputOf = new Map(inputs.map((view, position) => [bufferOf(view), position]));
  const bindings: number[] = [];
  for (const [buffer, position] of inputOf) {
    if (buffer === undefined || !touched.has(buffer)) continue;
    bindings.push(position);
    addSlot(buffer, written.has(buffer) ? "variable" : buffer.variable ? "state" : "input");
  }

  const results = outputs.map((view): ProgramOutput => {
    const { dtype, shape, strides } = view;
    const buffer = bufferOf(view) as Buffer;
    const offset = shape.includes(0) ? 0 : (view.offset - spanOf(shape, strides).below) * dtypes[dtype].bytes;
    const layout = { dtype, shape, strides, offset, aligned: buffer.aligned && offset % 16 === 0 };
    const input = inputOf.get(buffer);
    if (input !== undefined) return { ...layout, base: "input", position: input };
    if (!slotOf.has(buffer)) addSlot(buffer, "output");
    return { ...layout, base: "allocated", position: (slotOf.get(buffer) as number) - bindings.length };
  });

  const scratch = planBuffers(steps, (buffer) => !slotOf.has(buffer));
  const scratchSlot = slots.length;
  if (scratch.offsets.size > 0) slots.push({ role: "scratch", bytes: scratch.bytes });

  return {
    bindings,
    arguments: inputs.flatMap((view, position) => (view.source.kind === "argument" ? [position] : [])),
    slots,
    steps: steps.map((step) => ({
      ...step,
      operands: step.operands.map(({ buffer, offset }) => ({
        slot: slotOf.get(buffer) ?? scratchSlot,
        offset: (scratch.offsets.get(buffer) ?? 0) + offset * dtypes[buffer.dtype].bytes,
      })),
    })),
    faults,
    outputs: results,
  };
}
