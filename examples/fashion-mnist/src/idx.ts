import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** The files are missing, or are not what they should be. */
export class DataError extends Error {}

export interface IdxArray {
  readonly shape: number[];
  readonly values: Uint8Array;
}

const UNSIGNED_BYTES = 0x08;

/** Reads an IDX file of unsigned bytes, gzipped or plain. */
export function readIdx(file: string): IdxArray {
  const bytes = readBytes(file);
  if (bytes.length < 4 || bytes.readUIntBE(0, 3) !== UNSIGNED_BYTES) {
    throw new DataError(`${file} is not an IDX file of unsigned bytes.`);
  }
  const rank = bytes[3];
  const headerSize = 4 + 4 * rank;
  if (bytes.length < headerSize) throw new DataError(`${file} ends inside its header.`);

  const shape = Array.from({ length: rank }, (_, axis) => bytes.readUInt32BE(4 + 4 * axis));
  const size = shape.reduce((product, length) => product * length, 1);
  const values = new Uint8Array(bytes.buffer, bytes.byteOffset + headerSize, bytes.length - headerSize);
  if (values.length !== size) {
    throw new DataError(
      `${file} should hold ${size} values for its shape [${shape}], but has ${values.length}.`,
    );
  }
  return { shape, values };
}

function readBytes(file: string): Buffer {
  try {
    const bytes = readFileSync(file);
    // The name does not tell: some browsers unpack a download and leave its .gz on.
    return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
  } catch (error) {
    throw new DataError(`Cannot read ${file}: ${(error as Error).message}`);
  }
}
