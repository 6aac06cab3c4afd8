import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import type { Supervisor } from "./program.ts";

/** Runs `work` while no other process works in `folder`. The lock of a killed process lapses by itself. */
export async function withFolderLock<T>(
  folder: string,
  supervisor: Supervisor,
  work: () => Promise<T>,
): Promise<T> {
  await mkdir(folder, { recursive: true });
  const release = await acquire(folder, supervisor);
  try {
    return await work();
  } finally {
    await release();
  }
}

async function acquire(folder: string, { write, signal }: Supervisor): Promise<() => Promise<void>> {
  // The library's retries cannot be aborted, so it is given a second at a time.
  const options = {
    lockfilePath: join(folder, "lock"),
    stale: 30_000,
    retries: { retries: 4, factor: 1, minTimeout: 250 },
  };
  for (let round = 0; ; round++) {
    signal?.throwIfAborted();
    try {
      return await lock(folder, options);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      if (round === 0) write(`Waiting for another process to finish in ${folder}\n`);
    }
  }
}
