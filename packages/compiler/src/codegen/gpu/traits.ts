import type { DeviceTraits } from "../backend.ts";

/** What a device of the "gpu" dialect says about itself. */
export interface GpuTraits extends DeviceTraits {
  /** How many threads run in lockstep: a power of two. */
  readonly warpSize: number;
  /** Chooses between schedules; never shows in a kernel's source. */
  readonly multiprocessors: number;
}
