import { formatByteSize } from "../byte-size.ts";
import { BadArchiveError } from "./entry.ts";

export const DEFAULT_MAX_UNPACKED = 16e9;
const MOST_ENTRIES = 1_000_000;

/** Counts what an archive says it will unpack to, so that a bomb is refused before it is inflated. */
export function unpackBudget(maxUnpacked: number): (entrySize: number) => void {
  let bytes = 0;
  let entries = 0;
  return (entrySize) => {
    bytes += entrySize;
    if (bytes > maxUnpacked) throw tooLarge(maxUnpacked);
    if (++entries > MOST_ENTRIES) throw new BadArchiveError(`it has more than ${MOST_ENTRIES} entries`);
  };
}

export function tooLarge(maxUnpacked: number): BadArchiveError {
  return new BadArchiveError(
    `it unpacks to more than the limit of ${formatByteSize(maxUnpacked)} (--max-unpacked)`,
  );
}
