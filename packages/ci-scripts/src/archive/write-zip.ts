import { closeSync, openSync, writeFileSync } from "node:fs";
import { ZipArchiveEntry, ZipArchiveOutputStream } from "compress-commons";
import type { PackedData } from "./read-zip.ts";
import { portableMode } from "./timestamp.ts";

export interface PackedEntry extends PackedData {
  readonly path: string;
  readonly mode: number;
}

/**
 * Writes entries that are already compressed. The bytes depend only on them, their order and `time`. Sizes
 * are stated before the data, since PyPI refuses a wheel that states them after.
 */
export function writeZip(file: string, entries: readonly PackedEntry[], time: Date): void {
  const descriptor = openSync(file, "wx");
  try {
    const zip = new PassThroughZip(descriptor);
    for (const entry of entries) zip.addPacked(entry, time);
    zip.finish();
    zip.flush();
  } finally {
    closeSync(descriptor);
  }
}

const ZIP64 = { marker: 0xffffffff, extraField: 1, version: 45 } as const;
const BUFFER_SIZE = 2 ** 16;

/** The published types leave this method out. */
type Header = ZipArchiveEntry & { setVersionNeededToExtract(version: number): void };

/** The library writes the records. This skips its compression step, and sends its output straight to a file. */
class PassThroughZip extends ZipArchiveOutputStream {
  declare offset: number;
  readonly #descriptor: number;
  #pending: Buffer[] = [];
  #flushedTo = 0;

  constructor(descriptor: number) {
    super();
    this.#descriptor = descriptor;
  }

  addPacked({ path, mode, method, crc32, size, packedSize, packedChunks }: PackedEntry, time: Date): void {
    const header = new ZipArchiveEntry() as Header;
    header.setName(path);
    header.setTime(time);
    header.setUnixMode(portableMode(mode));
    header.setMethod(method);
    header.setCrc(crc32);
    this._normalizeEntry(header);
    header.getGeneralPurposeBit().useDataDescriptor(false);

    // Left to itself, the library would put ZIP64 sizes after the data.
    const isLarge = Math.max(size, packedSize) > ZIP64.marker;
    header.setSize(isLarge ? ZIP64.marker : size);
    header.setCompressedSize(isLarge ? ZIP64.marker : packedSize);
    if (isLarge) {
      header.setVersionNeededToExtract(ZIP64.version);
      header.setExtra(zip64Sizes(size, packedSize));
    }
    this._writeLocalFileHeader(header);
    for (const chunk of packedChunks()) this.write(chunk);
    header.setSize(size);
    header.setCompressedSize(packedSize);
    this._afterAppend(header);
  }

  override write(chunk: Buffer | string): boolean {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    this.#pending.push(bytes);
    this.offset += bytes.length;
    if (this.offset - this.#flushedTo >= BUFFER_SIZE) this.flush();
    return true;
  }

  flush(): void {
    writeFileSync(this.#descriptor, Buffer.concat(this.#pending));
    this.#pending = [];
    this.#flushedTo = this.offset;
  }
}

function zip64Sizes(size: number, packedSize: number): Buffer {
  const field = Buffer.alloc(20);
  field.writeUInt16LE(ZIP64.extraField, 0);
  field.writeUInt16LE(16, 2);
  field.writeBigUInt64LE(BigInt(size), 4);
  field.writeBigUInt64LE(BigInt(packedSize), 12);
  return field;
}
