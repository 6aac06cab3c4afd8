import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { pack } from "tar-stream";
import type { ArchiveEntry } from "./entry.ts";
import { deflateInParallel } from "./parallel-deflate.ts";
import { portableMode } from "./timestamp.ts";

/** Deflate, no name, no time, and an unknown system: nothing in it depends on the machine. */
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);

/** Writes a gzipped tar file whose bytes depend only on the entries, their order and `mtime`. */
export async function writeTarball(
  file: string,
  entries: AsyncIterable<ArchiveEntry> | Iterable<ArchiveEntry>,
  level: number,
  mtime: Date,
): Promise<void> {
  const tar = pack();
  const fill = async () => {
    for await (const { path: name, size, mode, linkTarget, chunks } of entries) {
      const header = { name, mtime, mode: portableMode(mode) };
      if (linkTarget === undefined) {
        const sink = tar.entry({ ...header, size }) as unknown as NodeJS.WritableStream;
        await pipeline(Readable.from(chunks()), sink);
      } else {
        tar.entry({ ...header, type: "symlink", linkname: linkTarget });
      }
    }
    tar.finalize();
  };
  await Promise.all([
    fill().catch((error: Error) => {
      tar.destroy(error);
      throw error;
    }),
    pipeline(gzip(tar as unknown as AsyncIterable<Buffer>, level), createWriteStream(file)),
  ]);
}

async function* gzip(chunks: AsyncIterable<Buffer>, level: number): AsyncGenerator<Buffer> {
  const tally = { crc32: 0, size: 0 };
  yield GZIP_HEADER;
  yield* deflateInParallel(chunks, level, tally);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(tally.crc32, 0);
  trailer.writeUInt32LE(tally.size % 2 ** 32, 4);
  yield trailer;
}
