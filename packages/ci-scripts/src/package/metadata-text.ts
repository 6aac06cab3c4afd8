import { type ArchiveEntry, BadArchiveError, readWhole } from "../archive/entry.ts";

/** The name of the SBOM: in a wheel's `.dist-info/sboms`, or at the root of an npm package. */
export const SBOM_NAME = "tenspool-ci.cdx.json";

const LARGEST_METADATA = 2 ** 27;

export async function readMetadata(entry: ArchiveEntry): Promise<string> {
  if (entry.size > LARGEST_METADATA) throw new BadArchiveError(`"${entry.path}" is too large to be metadata`);
  return new TextDecoder().decode(await readWhole(entry));
}
