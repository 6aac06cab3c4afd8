import { createHash, randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { ArchiveEntry } from "./entry.ts";
import { readFileRange } from "./file-range.ts";
import { deflateInParallel } from "./parallel-deflate.ts";
import { ZipMethod } from "./read-zip.ts";
import type { PackedEntry } from "./write-zip.ts";

/** Compresses an entry into a scratch file, since a zip header states the sizes before the data. */
export async function deflateEntry(
  entry: ArchiveEntry,
  level: number,
  scratch: string,
): Promise<PackedEntry & { readonly sha256: Buffer }> {
  const file = join(scratch, randomUUID());
  const hash = createHash("sha256");
  async function* hashed() {
    for await (const chunk of entry.chunks()) {
      hash.update(chunk);
      yield chunk;
    }
  }
  const tally = { crc32: 0, size: 0 };
  let packedSize = 0;
  for await (const chunk of deflateInParallel(hashed(), level, tally)) {
    appendFileSync(file, chunk);
    packedSize += chunk.length;
  }
  const packedChunks = () => readFileRange(file, 0, packedSize);
  return {
    path: entry.path,
    mode: entry.mode,
    method: ZipMethod.deflated,
    ...tally,
    packedSize,
    packedChunks,
    sha256: hash.digest(),
  };
}
