import { DIALECT_TITLES, type Dialect } from "./dialect.ts";
import { compareArchitectures, dotted, type NvidiaArchitecture, undotted } from "./nvidia-architecture.ts";
import { isAmd, type TargetSet, targetsIn } from "./target-set.ts";

/** Writes targets as a tool expects them, NVIDIA's before AMD's. */
export function formatTargets(set: TargetSet, dialect: Dialect): string {
  if (dialect === "nvcc") return compilerFlags(set).join(" ");
  const entries = architecturesOf(set).map(WRITERS[dialect]);
  return [...entries, ...set.amd].join(dialect === "tensorflow" ? "," : ";");
}

/** Says what `formatTargets` has to add because the dialect cannot ask for PTX alone. */
export function formatWarnings(set: TargetSet, dialect: Dialect): string[] {
  if (dialect === "cmake" || dialect === "nvcc") return [];
  return architecturesOf(set)
    .filter(({ machineCode }) => !machineCode)
    .map(
      (only) =>
        `${DIALECT_TITLES[dialect]} cannot ask for PTX alone, so this list adds sm_${undotted(only)}.`,
    );
}

/** One flag per image: `-gencode` for nvcc, `--offload-arch` for hipcc and clang. */
export function compilerFlags(set: TargetSet): string[] {
  const gencode = (name: string) => `-gencode=arch=${name.replace("sm_", "compute_")},code=${name}`;
  return [
    ...[...set.machineCode, ...set.ptx].map(gencode),
    ...set.amd.map((name) => `--offload-arch=${name}`),
  ];
}

interface Wanted extends NvidiaArchitecture {
  readonly machineCode: boolean;
  readonly ptx: boolean;
}

const WRITERS: Record<Exclude<Dialect, "nvcc">, (wanted: Wanted) => string> = {
  tensorflow: (wanted) => `${wanted.ptx ? "compute" : "sm"}_${undotted(wanted)}`,
  pytorch: (wanted) => `${dotted(wanted)}${wanted.ptx ? "+PTX" : ""}`,
  cmake: (wanted) => `${undotted(wanted)}${!wanted.ptx ? "-real" : wanted.machineCode ? "" : "-virtual"}`,
};

function architecturesOf(set: TargetSet): Wanted[] {
  const byName = new Map<string, Wanted>();
  for (const target of targetsIn(set)) {
    if (isAmd(target)) continue;
    const name = undotted(target);
    const machineCode = set.machineCode.includes(`sm_${name}`);
    byName.set(name, { ...target, machineCode, ptx: set.ptx.includes(`compute_${name}`) });
  }
  return [...byName.values()].sort(compareArchitectures);
}
