import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { type Layer, type Stack, stackLayers } from "./layers.ts";
import { configSchema } from "./schema.ts";
import type { Settings } from "./settings.ts";
import { suggest } from "./suggestion.ts";
import { readYamlDocument, validate } from "./yaml-file.ts";

const FILE_NAME = "tenspool-ci.yaml";

export interface ConfigFile {
  readonly file: string;
  /** The project's folder. Paths and commands in the config start from it. */
  readonly root: string;
  readonly base: Settings;
  readonly profiles: Readonly<Record<string, Settings>>;
}

/** A config with its profiles and overrides applied. */
export interface Config extends Stack {
  readonly root: string;
  readonly profiles: readonly string[];
}

/** With no path, reads the nearest tenspool-ci.yaml at or above the working directory. */
export async function readConfigFile(path?: string): Promise<ConfigFile> {
  const file = path === undefined ? findConfigFile() : resolve(path);
  const document = await readYamlDocument(file);
  const { profiles = {}, ...base } = validate(configSchema, document.toJS() ?? {}, file);
  return { file, root: dirname(file), base, profiles };
}

export function resolveConfig(
  { file, root, base, profiles: defined }: ConfigFile,
  profiles: readonly string[],
  overrides: Settings = {},
): Config {
  const layers = profiles.map((name): Layer => {
    if (Object.hasOwn(defined, name)) return { source: `profile ${name}`, settings: defined[name] };
    throw new InputError(`${file} has no profile "${name}". ${suggest(name, Object.keys(defined))}`);
  });
  const stack = stackLayers(base, [...layers, { source: "the command line", settings: overrides }]);
  checkReferences(stack.settings, file);
  return { ...stack, root, profiles };
}

export function environmentDirectory({ root, settings }: Pick<Config, "root" | "settings">): string {
  return resolve(root, settings.toolchain?.directory ?? "toolchains");
}

function findConfigFile(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, FILE_NAME))) return join(folder, FILE_NAME);
    if (folder === dirname(folder)) {
      throw new InputError(
        `There is no ${FILE_NAME} in ${process.cwd()} or above it. Name one with --config.`,
      );
    }
  }
}

/** What one key says about another can be checked only once the layers are stacked. */
function checkReferences({ packages = [], parts = {}, targets = {} }: Settings, file: string): void {
  const partNames = Object.keys(parts);
  const packageNames = packages.flatMap(({ name }) => name ?? []);
  const faults = packages.flatMap(({ part, gpu, optionalDependencies = [] }, index) => {
    const own = optionalDependencies
      .filter((name) => !packageNames.includes(name))
      .map((name) => `optionalDependencies: there is no package "${name}". ${suggest(name, packageNames)}`);
    if (part && !partNames.includes(part))
      own.push(`part: there is no part "${part}". ${suggest(part, partNames)}`);
    if (gpu && targets[gpu] === undefined) own.push(`gpu: needs targets.${gpu}.`);
    return own.map((fault) => `  packages[${index}].${fault}`);
  });
  if (faults.length > 0) throw new InputError(`${file} is not valid:\n${faults.join("\n")}`);
}
