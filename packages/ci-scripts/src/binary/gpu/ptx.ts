import { parseNvidiaName } from "../../targets/nvidia-architecture.ts";
import type { GpuImage } from "./gpu-unit.ts";

/** Reads the two directives that every PTX file starts with. */
export function readPtx(start: string): GpuImage | undefined {
  const isa = /^[ \t]*\.version[ \t]+(\d+)\.(\d+)/m.exec(start);
  const architecture = /^[ \t]*\.target[ \t]+sm_(\w+)/m.exec(start)?.[1];
  const target = parseNvidiaName(`compute_${architecture}`);
  return isa && target ? { ...target, cudaFloor: releaseOfPtx(Number(isa[1]), Number(isa[2])) } : undefined;
}

export function ptxHasCode(text: string): boolean {
  return /\.(entry|func|global|const)\s/.test(text);
}

/** The CUDA release that introduced a PTX version. They move in step, but for 12.6, which had none of its own. */
export function releaseOfPtx(major: number, minor: number): string {
  return `${major + 4}.${major === 8 && minor >= 6 ? minor + 1 : minor}`;
}
