import { InputError } from "../errors.ts";
import type { Dialect } from "./dialect.ts";
import { compilerFlags } from "./format-targets.ts";
import {
  type ParseTargetsOptions,
  parseTargets,
  type TargetFault,
  type TargetList,
  TargetListError,
} from "./parse-targets.ts";
import { namesIn, targetsIn, toTargetSet } from "./target-set.ts";

interface Variable {
  readonly name: string;
  readonly dialect: Dialect;
  readonly vendor: "nvidia" | "amd";
}

const VARIABLES: readonly Variable[] = [
  { name: "TF_CUDA_COMPUTE_CAPABILITIES", dialect: "tensorflow", vendor: "nvidia" },
  { name: "HERMETIC_CUDA_COMPUTE_CAPABILITIES", dialect: "tensorflow", vendor: "nvidia" },
  { name: "TORCH_CUDA_ARCH_LIST", dialect: "pytorch", vendor: "nvidia" },
  { name: "CUDAARCHS", dialect: "cmake", vendor: "nvidia" },
  { name: "CMAKE_CUDA_ARCHITECTURES", dialect: "cmake", vendor: "nvidia" },
  { name: "NVCC_GENCODE", dialect: "nvcc", vendor: "nvidia" },
  { name: "TF_ROCM_AMDGPU_TARGETS", dialect: "tensorflow", vendor: "amd" },
  { name: "PYTORCH_ROCM_ARCH", dialect: "pytorch", vendor: "amd" },
  { name: "GPU_TARGETS", dialect: "cmake", vendor: "amd" },
  { name: "AMDGPU_TARGETS", dialect: "cmake", vendor: "amd" },
];

export interface VariableSetting extends Variable {
  readonly value: string;
}

/** The target variables that are set; with a dialect, only that tool's. */
export function targetVariables(environment: NodeJS.ProcessEnv, dialect?: Dialect): VariableSetting[] {
  const candidates = VARIABLES.filter((variable) => !dialect || variable.dialect === dialect);
  const settings = candidates
    .map((variable) => ({ ...variable, value: environment[variable.name] ?? "" }))
    .filter(({ value }) => value.trim() !== "");
  if (settings.length > 0) return settings;
  throw new InputError(`Give a target list, or set one of ${candidates.map(({ name }) => name).join(", ")}.`);
}

/** Reads each variable in its own tool's spelling. Two for one vendor must agree. */
export function parseTargetVariables(
  settings: readonly VariableSetting[],
  options: ParseTargetsOptions,
): TargetList {
  const faults: TargetFault[] = [];
  const parsed = settings.flatMap((setting) => {
    try {
      return [{ ...setting, list: parseTargets(setting.value, { ...options, dialect: setting.dialect }) }];
    } catch (error) {
      if (!(error instanceof TargetListError)) throw error;
      faults.push(
        ...error.faults.map((fault) => ({ ...fault, message: `${setting.name}: ${fault.message}` })),
      );
      return [];
    }
  });
  const dialect = settings[0]?.dialect ?? "tensorflow";
  if (faults.length > 0)
    throw new TargetListError(settings.map(({ value }) => value).join(" "), dialect, faults);

  for (const { name, vendor, list } of parsed) {
    const rival = parsed.find(
      (other) => other.vendor === vendor && `${namesIn(other.list)}` !== `${namesIn(list)}`,
    );
    if (rival) {
      throw new InputError(
        `${name} and ${rival.name} name different targets. Unset one, or choose with --dialect.`,
      );
    }
  }
  const set = toTargetSet(parsed.flatMap(({ list }) => targetsIn(list)));
  return {
    dialect,
    ...set,
    flags: compilerFlags(set),
    warnings: parsed.flatMap(({ list }) => list.warnings),
  };
}
