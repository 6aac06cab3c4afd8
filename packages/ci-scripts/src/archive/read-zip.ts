import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { constants, crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import { type Entry, fromRandomAccessReaderPromise, getFileNameLowLevel, RandomAccessReader } from "yauzl";
import { messageOf } from "../errors.ts";
import { type ArchiveEntry, BadArchiveError, readWhole } from "./entry.ts";
import { CHUNK_SIZE, readRange } from "./file-range.ts";
import { unpackBudget } from "./limits.ts";
import { safeMemberPath } from "./member-path.ts";

export const ZipMethod = { stored: 0, deflated: 8 } as const;

/** A member as it lies in a zip file, which another zip file can take over without inflating it. */
export interface PackedData {
  readonly method: number;
  readonly crc32: number;
  readonly size: number;
  readonly packedSize: number;
  packedChunks(): Iterable<Buffer>;
}

export interface ZipEntry extends ArchiveEntry, PackedData {}

/** Opens a zip file for the length of `work`. Its entries may be read in any order, several at a time. */
export async function withZip<T>(
  file: string,
  maxUnpacked: number,
  work: (entries: readonly ZipEntry[]) => Promise<T>,
): Promise<T> {
  const descriptor = openSync(file, "r");
  try {
    const entries = await listEntries(descriptor, maxUnpacked).catch((error: unknown) => {
      throw error instanceof BadArchiveError
        ? error
        : new BadArchiveError(`it is a damaged zip file (${messageOf(error)})`);
    });
    return await work(entries);
  } finally {
    closeSync(descriptor);
  }
}

const UNIX_TYPE = { mask: 0o170000, link: 0o120000 } as const;
const LONGEST_LINK = 4096;

/** A trip to the thread pool for each header would cost more than all the inflating in a wheel of small files. */
class BlockingReader extends RandomAccessReader {
  readonly #descriptor: number;

  constructor(descriptor: number) {
    super();
    this.#descriptor = descriptor;
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, count?: number) => void,
  ): void {
    const count = Number.isSafeInteger(position)
      ? readSync(this.#descriptor, buffer, offset, length, position)
      : 0;
    queueMicrotask(() => done(null, count));
  }
}

async function listEntries(descriptor: number, maxUnpacked: number): Promise<ZipEntry[]> {
  const options = { autoClose: false, decodeStrings: false };
  const zip = await fromRandomAccessReaderPromise(
    new BlockingReader(descriptor),
    fstatSync(descriptor).size,
    options,
  );
  const spend = unpackBudget(maxUnpacked);
  const entries = new Map<string, ZipEntry>();
  for await (const header of zip.eachEntry()) {
    spend(Math.max(header.uncompressedSize, header.compressedSize));
    const name = getFileNameLowLevel(
      header.generalPurposeBitFlag,
      header.fileNameRaw,
      header.extraFields,
      false,
    );
    const path = safeMemberPath(name);
    if (name.endsWith("/")) continue;
    if (entries.has(path)) throw new BadArchiveError(`it holds "${path}" twice`);
    if (header.isEncrypted()) throw new BadArchiveError(`"${path}" is encrypted`);
    if (header.compressionMethod !== ZipMethod.stored && header.compressionMethod !== ZipMethod.deflated) {
      throw new BadArchiveError(`"${path}" uses compression method ${header.compressionMethod}, not deflate`);
    }
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(header, { minimal: true });
    const entry = toEntry(path, header, () => readRange(descriptor, fileDataStart, header.compressedSize));
    const isLink = ((header.externalFileAttributes >>> 16) & UNIX_TYPE.mask) === UNIX_TYPE.link;
    if (isLink && entry.size > LONGEST_LINK) throw new BadArchiveError(`the link "${path}" is too long`);
    entries.set(path, isLink ? { ...entry, linkTarget: (await readWhole(entry)).toString() } : entry);
  }
  return [...entries.values()];
}

function toEntry(path: string, header: Entry, packedChunks: () => Iterable<Buffer>): ZipEntry {
  const packed: PackedData = {
    method: header.compressionMethod,
    crc32: header.crc32,
    size: header.uncompressedSize,
    packedSize: header.compressedSize,
    packedChunks,
  };
  const mode = (header.externalFileAttributes >>> 16) & 0o777 || 0o644;
  return { ...packed, path, mode, chunks: () => checkedChunks(path, packed) };
}

async function* checkedChunks(path: string, packed: PackedData): AsyncGenerator<Buffer> {
  let size = 0;
  let checksum = 0;
  try {
    for await (const chunk of inflate(packed)) {
      size += chunk.length;
      if (size > packed.size) break;
      if (chunk.length > 0) checksum = crc32(chunk, checksum);
      yield chunk;
    }
  } catch (error) {
    throw new BadArchiveError(
      `"${path}" does not unpack to its stated ${packed.size} bytes (${messageOf(error)})`,
    );
  }
  if (size !== packed.size)
    throw new BadArchiveError(`"${path}" does not unpack to its stated ${packed.size} bytes`);
  if (checksum !== packed.crc32) throw new BadArchiveError(`"${path}" fails its CRC check`);
}

function inflate({
  method,
  size,
  packedSize,
  packedChunks,
}: PackedData): Iterable<Buffer> | AsyncIterable<Buffer> {
  if (method === ZipMethod.stored) return packedChunks();
  if (Math.max(size, packedSize) <= CHUNK_SIZE / 4) {
    const options = { maxOutputLength: size + 1, chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK) };
    return [inflateRawSync(Buffer.concat([...packedChunks()]), options)];
  }
  // The stream's own iteration reports any failure, so the callback has nothing to add.
  const source = Readable.from(packedChunks(), { highWaterMark: 1 });
  return pipeline(source, createInflateRaw({ chunkSize: CHUNK_SIZE }), () => {});
}
