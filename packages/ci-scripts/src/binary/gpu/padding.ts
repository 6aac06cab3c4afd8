import type { ByteSource } from "../byte-source.ts";

/** The offset of the next byte that is not zero, or the end. */
export function skipPadding(source: ByteSource, start: number): number {
  for (let at = start, step = 16; at < source.size; at += step, step = ZEROS.length) {
    const bytes = source.read(at, Math.min(step, source.size - at), "padding");
    if (!bytes.equals(ZEROS.subarray(0, bytes.length))) return at + bytes.findIndex((byte) => byte !== 0);
  }
  return source.size;
}

const ZEROS = Buffer.alloc(2 ** 14);
