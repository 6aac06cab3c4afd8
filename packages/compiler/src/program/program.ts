import { type Fault, statusNames } from "../errors.ts";
import type { Strided } from "../types/strides.ts";

/** How a graph's input arrives. An "argument" is a rank-0 value passed by value. */
export interface InputLayout extends Strided {
  readonly role: "tensor" | "variable" | "argument";
}

/** In the order of `tsp_slot_role`. */
export const slotRoles = ["input", "state", "variable", "output", "scratch"] as const;

export interface Slot {
  readonly role: (typeof slotRoles)[number];
  readonly bytes: number;
}

export interface ProgramStep {
  readonly kind: number;
  readonly code: string;
  /** Offsets are in bytes. */
  readonly operands: readonly { readonly slot: number; readonly offset: number }[];
  readonly params: readonly number[];
}

/** A result is a view of an input, or of a buffer that the run allocates. */
export interface ProgramOutput extends Strided {
  readonly base: "input" | "allocated";
  /** Among the graph's inputs, or among the "output" slots. */
  readonly position: number;
  /** In bytes. */
  readonly offset: number;
}

export interface Program {
  /** The graph input behind each of the leading slots. Inputs that no step touches have none. */
  readonly bindings: readonly number[];
  /** The graph input behind each by-value argument. */
  readonly arguments: readonly number[];
  readonly slots: readonly Slot[];
  readonly steps: readonly ProgramStep[];
  readonly faults: readonly Fault[];
  readonly outputs: readonly ProgramOutput[];
}

/** The form that `tsp_program_create` reads; see `tenspool.h`. */
export function encodeProgram(program: Program): { words: number[]; texts: string[] } {
  const words = [program.arguments.length, program.slots.length];
  for (const { role, bytes } of program.slots) words.push(slotRoles.indexOf(role), bytes);
  words.push(program.steps.length);
  for (const { kind, operands, params } of program.steps) {
    words.push(kind, operands.length);
    for (const { slot, offset } of operands) words.push(slot, offset);
    words.push(params.length);
    for (const param of params) words.push(param);
  }
  const texts = program.steps.map((step) => step.code);
  words.push(program.faults.length);
  for (const { code, message, after } of program.faults) {
    words.push(statusNames.indexOf(code), Number(after !== undefined));
    texts.push(message, after ?? "");
  }
  return { words, texts };
}
