import { join, resolve } from "node:path";
import envPaths from "env-paths";
import which from "which";
import { withFolderLock } from "./folder-lock.ts";
import { readProgram, type Supervisor } from "./program.ts";

export function cacheDirectory(): string {
  return resolve(process.env.TENSPOOL_CI_CACHE || envPaths("tenspool-ci", { suffix: "" }).cache);
}

export function hasMicromamba(): boolean {
  return which.sync("micromamba", { nothrow: true }) !== null;
}

/** `micromamba create`, from conda-forge alone. Returns its standard output. */
export function micromambaCreate(prefix: string, args: string[], supervisor: Supervisor): Promise<string> {
  const places = ["--root-prefix", join(cacheDirectory(), "mamba"), "--prefix", prefix];
  const channels = ["--override-channels", "--channel", "conda-forge"];
  return readProgram("micromamba", ["create", "--yes", ...places, ...channels, ...args], supervisor);
}

/** One lock covers all environments, since they share one folder of downloads. */
export function withCacheLock<T>(supervisor: Supervisor, work: () => Promise<T>): Promise<T> {
  return withFolderLock(cacheDirectory(), supervisor, work);
}
