import { execa } from "execa";
import { InputError } from "../errors.ts";
import { parseAmdTarget } from "./amd-target.ts";
import type { CudaToolkit } from "./cuda-releases.ts";
import { parseNvidiaName } from "./nvidia-architecture.ts";
import { type TargetSet, toTargetSet } from "./target-set.ts";

const QUERY = { reject: false, timeout: 30_000, stdin: "ignore" } as const;

/**
 * Asks an nvcc what it can compile for: the one named, else `CUDACXX`, else the one on `PATH`.
 * Only one that was named has to exist.
 */
export async function queryNvcc(named?: string): Promise<CudaToolkit | undefined> {
  const nvcc = named ?? (process.env.CUDACXX || "nvcc");
  const [about, codes] = await Promise.all([
    execa(nvcc, ["--version"], QUERY),
    execa(nvcc, ["--list-gpu-code"], QUERY),
  ]);
  const version = /release (\d+\.\d+)/.exec(about.stdout ?? "")?.[1];
  const names = (codes.stdout ?? "").split(/\s+/);
  const capabilities = [...new Set(names.flatMap((name) => parseNvidiaName(name)?.capability ?? []))];
  if (version && capabilities.length > 0) {
    return { version, capabilities: capabilities.sort((a, b) => a - b), complete: true };
  }
  if (named === undefined) return undefined;
  throw new InputError(`${named} did not answer --version and --list-gpu-code as nvcc does.`);
}

/** The cards in this machine, as nvidia-smi and rocminfo report them. */
export async function detectLocalCards(): Promise<TargetSet> {
  const [nvidia, amd] = await Promise.all([
    execa("nvidia-smi", ["--query-gpu=compute_cap", "--format=csv,noheader"], QUERY),
    execa("rocminfo", QUERY),
  ]);
  const capabilities = [...(nvidia.stdout ?? "").matchAll(/^\s*(\d+)\.(\d)\s*$/gm)];
  const agents = [...(amd.stdout ?? "").matchAll(/^\s*Name:\s+(gfx[\da-f]+)\s*$/gm)];
  return toTargetSet([
    ...capabilities.flatMap(([, major, minor]) => parseNvidiaName(`sm_${major}${minor}`) ?? []),
    ...agents.flatMap(([, name = ""]) => parseAmdTarget(name) ?? []),
  ]);
}
