import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { write } from "./workshop.ts";

/** A changed copy of a file. */
export function edited(file: string, change: (bytes: Buffer) => unknown): string {
  const bytes = readFileSync(file);
  const result = change(bytes);
  return write(basename(file), result instanceof Uint8Array ? result : bytes);
}

/** What `sstrip` does to a 64-bit file. */
export function withoutSectionHeaders(file: string): string {
  return edited(file, (bytes) => bytes.fill(0, 40, 48).fill(0, 60, 64));
}

/** The offset of the last program header of a type, in a 64-bit file. */
export function segmentHeader(bytes: Buffer, type: number): number {
  const offsets = Array.from(
    { length: bytes.readUInt16LE(56) },
    (_, index) => bytes.readUInt32LE(32) + 56 * index,
  );
  return offsets.findLast((offset) => bytes.readUInt32LE(offset) === type) as number;
}
