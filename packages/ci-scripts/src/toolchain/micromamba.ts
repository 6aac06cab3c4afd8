import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { lock } from "proper-lockfile";
import which from "which";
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
export async function withCacheLock<T>(supervisor: Supervisor, work: () => Promise<T>): Promise<T> {
  const directory = cacheDirectory();
  await mkdir(directory, { recursive: true });
  const release = await acquire(directory, supervisor);
  try {
    return await work();
  } finally {
    await release();
  }
}

async function acquire(directory: string, { write, signal }: Supervisor): Promise<() => Promise<void>> {
  const options = {
    lockfilePath: join(directory, "provision.lock"),
    stale: 30_000,
    retries: { retries: 4, factor: 1, minTimeout: 250 },
  };
  for (let round = 0; ; round++) {
    signal?.throwIfAborted();
    try {
      return await lock(directory, options);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      if (round === 0) write(`Waiting for another process to finish installing into ${directory}\n`);
    }
  }
}
