import { readSync } from "node:fs";

/** A binary contradicts itself or ends early. The message says which part. */
export class CorruptBinaryError extends Error {}

/** Bytes read at any offset, so that a parser touches little of a file of any size. */
export interface ByteSource {
  readonly size: number;
  /** `what` names the range in the error that is thrown if it lies outside. */
  read(offset: number, length: number, what: string): Buffer;
}

/** No table that the parsers read whole is this large in a real file. */
const LARGEST_READ = 2 ** 30;

export function bufferSource(bytes: Uint8Array): ByteSource {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return checked(buffer.length, (offset, length) => buffer.subarray(offset, offset + length));
}

export function fileSource(descriptor: number, size: number): ByteSource {
  return checked(size, (offset, length) => {
    const buffer = Buffer.allocUnsafe(length);
    if (readSync(descriptor, buffer, 0, length, offset) < length) {
      throw new CorruptBinaryError("it shrank while it was being read");
    }
    return buffer;
  });
}

export function sliceSource(source: ByteSource, start: number, size: number, what: string): ByteSource {
  requireRange(source.size, start, size, what);
  return checked(size, (offset, length) => source.read(start + offset, length, what));
}

export function requireRange(size: number, offset: number, length: number, what: string): void {
  if (offset < 0 || length < 0 || offset + length > size) {
    throw new CorruptBinaryError(`${what} would end at byte ${offset + length} of ${size}`);
  }
}

/** Values past 2^53 lose precision, which is harmless: they fail every range check. */
export function readUint64(buffer: Buffer, offset: number): number {
  return buffer.readUInt32LE(offset) + buffer.readUInt32LE(offset + 4) * 2 ** 32;
}

export function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

function checked(size: number, read: (offset: number, length: number) => Buffer): ByteSource {
  return {
    size,
    read(offset, length, what) {
      requireRange(size, offset, length, what);
      if (length > LARGEST_READ) throw new CorruptBinaryError(`${what} would be ${length} bytes long`);
      return read(offset, length);
    },
  };
}
