import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { safeMemberPath } from "./member-path.ts";
import { byPath, type NewFile, newEntry } from "./new-entry.ts";
import { DEFAULT_LEVEL } from "./parallel-deflate.ts";
import { withScratchDirectory } from "./scratch-directory.ts";
import { archiveTime } from "./timestamp.ts";
import { writeTarball } from "./write-tar.ts";

/**
 * Packs files as npm does, under `package/`. Equal files give equal bytes, whatever their order, owner or
 * time; the time recorded is `SOURCE_DATE_EPOCH`. The tarball appears whole or not at all.
 */
export async function writeNpmTarball(
  output: string,
  files: readonly NewFile[],
  { compressionLevel = DEFAULT_LEVEL }: { readonly compressionLevel?: number } = {},
): Promise<void> {
  const entries = files
    .map((file) => {
      try {
        return newEntry({ ...file, path: `package/${safeMemberPath(file.path)}` });
      } catch (error) {
        throw new InputError(`Cannot pack ${file.path}: ${messageOf(error)}.`);
      }
    })
    .sort(byPath);
  const repeated = entries.find(({ path }, index) => path === entries[index - 1]?.path);
  if (repeated) throw new InputError(`Cannot pack ${output}: two files would both be ${repeated.path}.`);

  mkdirSync(dirname(output), { recursive: true });
  await withScratchDirectory(dirname(output), async (scratch) => {
    await writeTarball(join(scratch, "partial"), entries, compressionLevel, archiveTime());
    renameSync(join(scratch, "partial"), output);
  });
}
