import which from "which";
import { type Config, environmentDirectory, readConfigFile, resolveConfig } from "../config/config-file.ts";
import type { PackageSettings, PartSettings, Settings } from "../config/settings.ts";
import { CheckError } from "../errors.ts";
import { type Environment, readEnvironment } from "../toolchain/environment-file.ts";
import { provisioningObstacle } from "../toolchain/provision.ts";

export interface PlanOptions {
  /** Default: the nearest tenspool-ci.yaml. */
  readonly config?: string;
  readonly profiles?: readonly string[];
  /** Applied after the profiles. */
  readonly overrides?: Settings;
}

export interface Part extends PartSettings {
  readonly name: string;
}

export interface SkippedPart {
  readonly name: string;
  readonly reason: string;
}

/** What a run would do on this host. Making one changes nothing. */
export interface Plan extends Config {
  readonly source: "conda" | "system";
  readonly environments: readonly Environment[];
  readonly parts: readonly Part[];
  readonly skipped: readonly SkippedPart[];
  readonly notes: readonly string[];
}

export async function makePlan({ config: path, profiles = [], overrides }: PlanOptions): Promise<Plan> {
  if (process.platform !== "linux") {
    throw new CheckError(`The pipeline runs on Linux only, and this is ${process.platform}.`);
  }
  const file = await readConfigFile(path);
  let config = resolveConfig(file, profiles, overrides);
  const notes: string[] = [];

  const obstacle = firstObstacle(await commonEnvironments(config));
  if (obstacle) {
    const fallback = config.settings.toolchain?.fallbackProfile;
    if (!fallback) throw new CheckError(`The pinned toolchain cannot be installed: ${obstacle}.`);
    // Below the profiles that were asked for, so that it cannot take back what they demand.
    config = resolveConfig(file, [fallback, ...profiles], overrides);
    notes.push(`The ${fallback} profile takes over from the pinned toolchain: ${obstacle}`);
  }

  const environments = await commonEnvironments(config);
  const parts: Part[] = [];
  const skipped: SkippedPart[] = [];
  for (const [name, part] of Object.entries(config.settings.parts ?? {})) {
    const own = await readEnvironments(config, part.environments);
    const reason = part.when === "never" ? "it is switched off" : partObstacle(part, own, config, obstacle);
    if (reason === undefined) {
      parts.push({ ...part, name });
      environments.push(...own);
    } else if (part.when === "always") {
      throw new CheckError(`The ${name} part was asked for, but cannot be built here: ${reason}.`);
    } else {
      skipped.push({ name, reason });
    }
  }
  const source = environments.length > 0 ? "conda" : "system";
  return { ...config, source, environments, parts, skipped, notes: [...notes, ...config.overrides] };
}

/** The packages whose part, if they have one, is not skipped. */
export function builtPackages({ settings, skipped }: Plan): PackageSettings[] {
  return (settings.packages ?? []).filter(({ part }) => !skipped.some(({ name }) => name === part));
}

function usesSystemToolchain({ settings }: Config): boolean {
  return settings.toolchain?.source === "system";
}

async function commonEnvironments(config: Config): Promise<Environment[]> {
  return usesSystemToolchain(config) ? [] : readEnvironments(config, config.settings.toolchain?.environments);
}

function readEnvironments(config: Config, names: readonly string[] = []): Promise<Environment[]> {
  return Promise.all(names.map((name) => readEnvironment(environmentDirectory(config), name)));
}

function firstObstacle(environments: readonly Environment[]): string | undefined {
  return environments.map(provisioningObstacle).find((obstacle) => obstacle !== undefined);
}

function partObstacle(
  { programs = [] }: PartSettings,
  environments: readonly Environment[],
  config: Config,
  commonObstacle: string | undefined,
): string | undefined {
  if (environments.length > 0) {
    const excluded = usesSystemToolchain(config) ? "this run uses the system's" : undefined;
    const obstacle = firstObstacle(environments) ?? commonObstacle ?? excluded;
    if (obstacle) return `it needs the pinned toolchain, and ${obstacle}`;
  }
  const missing = programs.find((program) => !which.sync(program, { nothrow: true }));
  return missing && `${missing} is not on the PATH`;
}
