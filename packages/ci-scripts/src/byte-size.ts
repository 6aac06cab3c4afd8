import { InputError } from "./errors.ts";

/** Reads `50MB`, `1.5 GiB` or a number of bytes. MB is 10^6 bytes, and MiB is 2^20. */
export function parseByteSize(size: string | number): number {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?$/i.exec(String(size).trim());
  if (!match) throw new InputError(`${JSON.stringify(size)} is not a size. Write it like 50MB or 100MiB.`);
  const [, amount, prefix, binary] = match;
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

export function formatByteSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} bytes`;
  const power = Math.min(4, Math.floor(Math.log10(bytes) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${"kMGT"[power - 1]}B`;
}
