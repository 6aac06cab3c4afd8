import type { Buffer, Kernel } from "../kernel/kernel.ts";

export interface Operand {
  readonly buffer: Buffer;
  /** In elements. */
  readonly offset: number;
}

/** One `tsp_step`. A buffer that no kernel mentions is a temporary of the back end's own. */
export interface Step {
  readonly kind: number;
  readonly code: string;
  readonly operands: readonly Operand[];
  /** Safe integers. */
  readonly params: readonly number[];
}

export interface ReductionShape {
  /** How many results there are. */
  readonly rows: number;
  /** How many elements go into each. */
  readonly length: number;
  /** Whether the innermost dim is a reduced one. */
  readonly innermost: boolean;
}

/** Turns kernels into the steps of one dialect of device. */
export interface Backend {
  /** The composites that it takes whole, by name. */
  readonly routines?: ReadonlySet<string>;
  /** If given, the only formulas, by name, that gain from joining a product's kernel. */
  readonly epilogueFormulas?: ReadonlySet<string>;
  /** False where rows are better shared out among workers; such a kernel is given a single pass. */
  keepsRowsWhole(shape: ReductionShape): boolean;
  /**
   * The kernels of a batch are independent, and their bodies differ only in sizes, accesses and constants,
   * so that one launch can serve them all. A kernel with a product or reduced dims comes alone.
   */
  generate(batch: readonly Kernel[]): Step[];
}

/** What a device says about itself. Each dialect adds its own fields. */
export interface DeviceTraits {
  readonly dialect: string;
  readonly name: string;
}
