import { environmentDirectory, readConfigFile } from "../config/config-file.ts";
import { type Environment, readEnvironment } from "./environment-file.ts";
import { interruptibly } from "./interruption.ts";
import { pinEnvironment } from "./pin.ts";
import type { Supervisor } from "./program.ts";
import { type ProvisionedEnvironment, provision } from "./provision.ts";

/** Provisions a project's environments by name. `config` defaults to the nearest tenspool-ci.yaml. */
export function installEnvironments(
  names: readonly string[],
  config?: string,
): Promise<ProvisionedEnvironment[]> {
  return forEachEnvironment(names, config, provision);
}

export function pinEnvironments(names: readonly string[], config?: string): Promise<Environment[]> {
  return forEachEnvironment(names, config, async (environment, supervisor) => ({
    ...environment,
    pins: await pinEnvironment(environment, supervisor),
  }));
}

/** Runs `work` with its output on standard error, where it stays out of a result that a script reads. */
export function onStandardError<T>(work: (supervisor: Supervisor) => Promise<T>): Promise<T> {
  return interruptibly((signal) => work({ signal, write: (text) => process.stderr.write(text) }));
}

async function forEachEnvironment<T>(
  names: readonly string[],
  config: string | undefined,
  work: (environment: Environment, supervisor: Supervisor) => Promise<T>,
): Promise<T[]> {
  const { root, base } = await readConfigFile(config);
  const directory = environmentDirectory({ root, settings: base });
  const environments = await Promise.all(names.map((name) => readEnvironment(directory, name)));
  return onStandardError(async (supervisor) => {
    const results: T[] = [];
    for (const environment of environments) results.push(await work(environment, supervisor));
    return results;
  });
}
