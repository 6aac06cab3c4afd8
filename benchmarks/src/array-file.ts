import { readFileSync } from "node:fs";
import type { ArrayFile } from "./job.ts";

export function readArray({ path, dtype }: Omit<ArrayFile, "shape">): Float32Array | Int32Array {
  // Copied, since a small Buffer may lie anywhere in Node's pool.
  const { buffer } = new Uint8Array(readFileSync(path));
  return dtype === "int32" ? new Int32Array(buffer) : new Float32Array(buffer);
}
