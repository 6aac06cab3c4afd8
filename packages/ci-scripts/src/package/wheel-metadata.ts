import { parse } from "csv-parse/sync";
import { type ArchiveEntry, BadArchiveError } from "../archive/entry.ts";
import { messageOf } from "../errors.ts";
import { readMetadata } from "./metadata-text.ts";
import { expandTags, parseWheelName, type WheelName } from "./wheel-name.ts";

export interface RecordRow {
  readonly path: string;
  readonly digest: string;
  readonly size: string;
}

export interface WheelMetadata {
  /** Undefined if the file was given a name that installers refuse. */
  readonly name?: WheelName;
  readonly distInfo: string;
  /** The text of `WHEEL`, and the tags that it lists. */
  readonly description: string;
  readonly tags: readonly string[];
  /** The rows of `RECORD`, or why there are none. */
  readonly record: readonly RecordRow[] | { readonly fault: string };
}

/** Gives undefined for a zip file that is not a wheel and does not claim to be. */
export async function readWheelMetadata(
  fileName: string,
  entries: readonly ArchiveEntry[],
): Promise<WheelMetadata | undefined> {
  const [description, another] = entries.filter(({ path }) => /^[^/]+\.dist-info\/WHEEL$/.test(path));
  if (!description || another) {
    if (!/\.whl$/i.test(fileName)) return undefined;
    throw new BadArchiveError(
      `it has ${another ? "more than one" : "no"} .dist-info/WHEEL, so it is not a wheel`,
    );
  }
  const distInfo = description.path.slice(0, -"/WHEEL".length);
  const text = await readMetadata(description);
  const record = entries.find(({ path }) => path === `${distInfo}/RECORD`);
  return {
    name: parseWheelName(fileName),
    distInfo,
    description: text,
    tags: [...text.toLowerCase().matchAll(/^tag:[ \t]*(\S+)/gm)].flatMap(([, tag = ""]) => {
      const [pythons = [], abis = [], platforms = []] = tag.split("-").map((set) => set.split("."));
      if (pythons.length * abis.length * platforms.length > 1000)
        throw new BadArchiveError("WHEEL lists too many tags");
      return expandTags({ pythons, abis, platforms });
    }),
    record: record ? parseRecord(await readMetadata(record)) : { fault: "is missing" },
  };
}

/** The files that `RECORD` cannot hash: itself, and its signatures. */
export function isUnrecorded(path: string, { distInfo }: WheelMetadata): boolean {
  return ["RECORD", "RECORD.jws", "RECORD.p7s"].some((name) => path === `${distInfo}/${name}`);
}

function parseRecord(text: string): WheelMetadata["record"] {
  try {
    const options = {
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      record_delimiter: ["\r\n", "\n", "\r"],
    };
    return parse(text, options).map(([path = "", digest = "", size = ""]) => ({
      path,
      digest: digest.trim().replace(/=+$/, ""),
      size: size.trim(),
    }));
  } catch (error) {
    return { fault: `is not CSV (${messageOf(error)})` };
  }
}
