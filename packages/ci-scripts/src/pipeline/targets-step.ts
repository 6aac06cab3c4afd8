import type { PackageSettings } from "../config/settings.ts";
import { CheckError } from "../errors.ts";
import { formatTargets } from "../targets/format-targets.ts";
import { resolveTargets } from "../targets/resolve-targets.ts";
import { namesIn, type TargetSet } from "../targets/target-set.ts";
import { builtPackages, type Plan } from "./plan.ts";

export interface Targets {
  readonly cuda?: TargetSet;
  readonly rocm?: TargetSet;
  readonly warnings: readonly string[];
}

/** Checks the target lists before anything is downloaded or compiled. */
export async function checkTargets(plan: Plan): Promise<Targets> {
  const lists = plan.settings.targets ?? {};
  const cuda =
    lists.cuda === undefined ? undefined : await resolveTargets(lists.cuda, { cuda: toolkit(plan) });
  const rocm = lists.rocm === undefined ? undefined : await resolveTargets(lists.rocm, { cuda: "none" });
  refuseMisplaced(cuda?.amd, "cuda", "rocm");
  refuseMisplaced(rocm && namesIn({ ...rocm, amd: [] }), "rocm", "cuda");
  return { cuda, rocm, warnings: [...(cuda?.warnings ?? []), ...(rocm?.warnings ?? [])] };
}

/** The lists in the spellings that CMake reads. */
export function targetVariables({ cuda, rocm }: Targets): Record<string, string> {
  return {
    ...(cuda && { CUDAARCHS: formatTargets(cuda, "cmake") }),
    ...(rocm && { GPU_TARGETS: formatTargets(rocm, "cmake") }),
  };
}

/** The pinned toolkit's version; else the nvcc at hand, unless nothing is going to be built with it. */
function toolkit(plan: Plan): string | undefined {
  const pin = plan.environments
    .flatMap(({ pins }) => pins)
    .findLast((pin) => pin.startsWith("cuda-version="));
  if (pin) return pin.split("=")[1];
  const hasCuda = (packages: readonly PackageSettings[] = []): boolean =>
    packages.some(({ gpu }) => gpu === "cuda");
  return hasCuda(plan.settings.packages) && !hasCuda(builtPackages(plan)) ? "none" : undefined;
}

function refuseMisplaced(names: readonly string[] | undefined, list: string, rightList: string): void {
  if (names?.length)
    throw new CheckError(`targets.${list} holds ${names.join(", ")}. Use targets.${rightList}.`);
}
