import { basename } from "node:path";
import type { ArchiveEntry } from "../archive/entry.ts";
import { newEntry } from "../archive/new-entry.ts";
import { DEFAULT_LEVEL } from "../archive/parallel-deflate.ts";
import { readTarball } from "../archive/read-tar.ts";
import { writeTarball } from "../archive/write-tar.ts";
import { ARCHITECTURES } from "../binary/elf/architecture.ts";
import type { PackageContents } from "../package/contents.ts";
import { readMetadata, SBOM_NAME } from "../package/metadata-text.ts";
import type { NpmManifest } from "../package/npm-manifest.ts";
import { pathInPackage } from "../package/scan-tarball.ts";
import type { PackageFormat, Rewrite } from "./rewrite.ts";

export function npmFormat(
  contents: PackageContents,
  { name = "package", version }: NpmManifest,
): PackageFormat {
  const folderName = name.replace(/^@.*\//, "").replace(/[^\w-]/g, "_");
  const purlName = name.split("/").map(encodeURIComponent).join("/");
  return {
    subject: {
      name,
      version,
      purl: `pkg:npm/${purlName}${version ? `@${encodeURIComponent(version)}` : ""}`,
    },
    folders: (suffix) => ({ libraries: `${folderName}${suffix}`, scripts: "" }),
    fileName: () => basename(contents.input),
    write: (rewrite) =>
      writeTarball(
        rewrite.output,
        repairedEntries(contents, rewrite),
        rewrite.compressionLevel ?? DEFAULT_LEVEL,
        rewrite.time,
      ),
  };
}

/** Streams the input a second time, in its own order, and then the new files. */
async function* repairedEntries(contents: PackageContents, rewrite: Rewrite): AsyncGenerator<ArchiveEntry> {
  const { tags, patcher, edits, grafts, sbom, maxUnpacked } = rewrite;
  const added = [...grafts, newEntry({ path: SBOM_NAME, data: sbom })];
  const replaced = new Set(added.map(({ path }) => path));
  const positions = new Set(contents.members.map(({ position }) => position));
  const inPackage = (entry: ArchiveEntry) => ({ ...entry, path: `package/${entry.path}` });

  let position = 0;
  for await (const entry of readTarball(contents.input, maxUnpacked)) {
    const path = pathInPackage(entry.path);
    if (!positions.has(position++) || replaced.has(path)) continue;
    const edit = edits.get(path);
    if (edit) yield inPackage(await patcher.apply(edit, entry));
    else if (path === "package.json" && tags)
      yield inPackage(newEntry({ path, data: retagged(await readMetadata(entry), contents) }));
    else yield inPackage({ ...entry, path });
  }
  yield* added.map(inPackage);
}

/** Fills in `os`, `cpu` and `libc` where they are missing. What the maintainer wrote is checked, never overwritten. */
function retagged(text: string, { members }: PackageContents): string {
  if (members.some(({ binary }) => binary?.unjudged?.os)) return text;
  const binaries = members.flatMap(({ binary }) => binary?.linux ?? []);
  const measured = {
    os: ["linux"],
    cpu: binaries.map(({ architecture }) => ARCHITECTURES[architecture].npm),
    libc: binaries.flatMap(({ libc }) => libc ?? []),
  };
  const fields: Record<string, unknown> = JSON.parse(text);
  const missing = Object.entries(measured).filter(([key, values]) => !(key in fields) && values.length > 0);
  if (missing.length === 0) return text;
  for (const [key, values] of missing) fields[key] = [...new Set(values)].sort();
  return `${JSON.stringify(fields, null, /^[ \t]+/m.exec(text)?.[0] ?? "  ")}\n`;
}
