import { type AmdTarget, amdName, compareAmdNames, parseAmdTarget } from "./amd-target.ts";
import {
  compareArchitectures,
  type NvidiaTarget,
  nvidiaName,
  parseNvidiaName,
} from "./nvidia-architecture.ts";

export type GpuTarget = NvidiaTarget | AmdTarget;

/** GPU targets by their canonical names, each list sorted by capability. */
export interface TargetSet {
  /** `sm_80`, `sm_90a` */
  readonly machineCode: readonly string[];
  /** `compute_80` */
  readonly ptx: readonly string[];
  /** `gfx942`, `gfx90a:xnack-` */
  readonly amd: readonly string[];
}

export function isAmd(target: GpuTarget): target is AmdTarget {
  return "processor" in target;
}

export function targetName(target: GpuTarget): string {
  return isAmd(target) ? amdName(target) : nvidiaName(target);
}

export function toTargetSet(targets: readonly GpuTarget[]): TargetSet {
  const nvidia = targets.flatMap((target) => (isAmd(target) ? [] : [target])).sort(compareArchitectures);
  const names = (kind: NvidiaTarget["kind"]) => [
    ...new Set(nvidia.filter((target) => target.kind === kind).map(nvidiaName)),
  ];
  return {
    machineCode: names("machineCode"),
    ptx: names("ptx"),
    amd: [...new Set(targets.filter(isAmd).map(amdName))].sort(compareAmdNames),
  };
}

export function namesIn(set: TargetSet): string[] {
  return [...set.machineCode, ...set.ptx, ...set.amd];
}

export function targetsIn(set: TargetSet): GpuTarget[] {
  return namesIn(set).flatMap((name) => parseNvidiaName(name) ?? parseAmdTarget(name) ?? []);
}
