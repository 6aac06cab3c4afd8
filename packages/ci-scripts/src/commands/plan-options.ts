import { type Command, Option } from "commander";
import type { PlanOptions } from "../pipeline/plan.ts";

export interface PlanFlags {
  readonly config?: string;
  readonly profile?: string[];
  readonly cudaTargets?: string;
  readonly rocmTargets?: string;
}

export function configOption(): Option {
  return new Option("-c, --config <file>", "the config file (default: the nearest tenspool-ci.yaml)");
}

export function verboseOption(): Option {
  return new Option("-v, --verbose", "show each step's output as well as logging it");
}

/** The options of every command that works from a resolved config. */
export function addPlanOptions(command: Command): Command {
  return command
    .addOption(configOption())
    .addOption(
      new Option("-p, --profile <names>", "profiles to stack, separated by commas; later ones win")
        .argParser(appendNames)
        .env("TENSPOOL_CI_PROFILE"),
    )
    .addOption(new Option("--cuda-targets <list>", "replaces targets.cuda").env("TENSPOOL_CI_CUDA_TARGETS"))
    .addOption(new Option("--rocm-targets <list>", "replaces targets.rocm").env("TENSPOOL_CI_ROCM_TARGETS"));
}

export function planOptions({ config, profile, cudaTargets, rocmTargets }: PlanFlags): PlanOptions {
  return { config, profiles: profile, overrides: { targets: { cuda: cudaTargets, rocm: rocmTargets } } };
}

export function appendNames(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(/[\s,]+/).filter((name) => name !== "")];
}
