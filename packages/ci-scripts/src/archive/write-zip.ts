import { closeSync, openSync, writeFileSync } from "node:fs";
import { ZipWriter } from "@zip.js/zip.js/lib/zip-core-writer.js";
import type { PackedData } from "./read-zip.ts";
import { portableMode } from "./timestamp.ts";

export interface PackedEntry extends PackedData {
  readonly path: string;
  readonly mode: number;
}

const REGULAR_FILE = 0o100000;

/** Writes entries that are already compressed. The bytes depend only on them, their order and `time`. */
export async function writeZip(file: string, entries: readonly PackedEntry[], time: Date): Promise<void> {
  const descriptor = openSync(file, "wx");
  try {
    const output = new WritableStream<Uint8Array>({ write: (chunk) => writeFileSync(descriptor, chunk) });
    const zip = new ZipWriter(output, {
      passThrough: true,
      useWebWorkers: false,
      extendedTimestamp: false,
      lastModDate: time,
      rawLastModDate: dosTime(time),
    });
    for (const { path, mode, method, crc32, size, packedSize, packedChunks } of entries) {
      const reader = { readable: toStream(packedChunks()), size: packedSize };
      await zip.add(path, reader, {
        compressionMethod: method,
        crc32,
        uncompressedSize: size,
        externalFileAttributes: ((REGULAR_FILE | portableMode(mode)) << 16) >>> 0,
      });
    }
    await zip.close();
  } finally {
    closeSync(descriptor);
  }
}

function toStream(chunks: Iterable<Buffer>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.iterator]();
  return new ReadableStream({
    pull(controller) {
      const { done, value } = iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}

const DOS_RANGE = [Date.UTC(1980, 0, 1), Date.UTC(2107, 11, 31)] as const;

/** In UTC: the library would use the local time zone. */
function dosTime(time: Date): number {
  const date = new Date(Math.min(Math.max(time.getTime(), DOS_RANGE[0]), DOS_RANGE[1]));
  const day = ((date.getUTCFullYear() - 1980) << 9) | ((date.getUTCMonth() + 1) << 5) | date.getUTCDate();
  const clock = (date.getUTCHours() << 11) | (date.getUTCMinutes() << 5) | (date.getUTCSeconds() >> 1);
  return day * 2 ** 16 + clock;
}
