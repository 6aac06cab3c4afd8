import type { GpuTarget } from "../../targets/target-set.ts";

export type GpuImage = GpuTarget & {
  /** A driver older than the one that shipped with this CUDA release cannot load the image. */
  readonly cudaFloor?: string;
};

/** The images made from one translation unit. A card must find one that fits in every unit. */
export interface GpuUnit {
  readonly images: readonly GpuImage[];
  /** Names the contents that are not machine code or PTX, such as LTO IR. */
  readonly unjudged: readonly string[];
}
