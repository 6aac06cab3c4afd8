import { statSync } from "node:fs";
import type { ArchiveEntry } from "./entry.ts";
import { readFileRange } from "./file-range.ts";

/** A file to put into an archive: the contents of `file` on disk, or `data`. */
export type NewFile = { readonly path: string; readonly mode?: number } & (
  | { readonly file: string }
  | { readonly data: string | Uint8Array }
);

export function newEntry(source: NewFile): ArchiveEntry {
  if ("data" in source) {
    const data = Buffer.from(source.data);
    return { path: source.path, size: data.length, mode: source.mode ?? 0o644, chunks: () => [data] };
  }
  const { size, mode } = statSync(source.file);
  return {
    path: source.path,
    size,
    mode: source.mode ?? mode,
    chunks: () => readFileRange(source.file, 0, size),
  };
}

/** By UTF-16 code unit, which unlike `localeCompare` is the same everywhere. */
export function byPath(a: { readonly path: string }, b: { readonly path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}
