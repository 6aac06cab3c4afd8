import { readdirSync, readlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { newEntry } from "../archive/new-entry.ts";
import type { Member, PackageContents } from "./contents.ts";
import { inspectFile } from "./inspect-member.ts";
import { readMetadata, SBOM_NAME } from "./metadata-text.ts";
import { parseManifest } from "./npm-manifest.ts";

export async function scanFolder(input: string): Promise<PackageContents> {
  const directory = resolve(input);
  const members = [...walk(directory, "")];
  const textOf = (path: string) =>
    members.some((member) => member.path === path && member.linkTarget === undefined)
      ? readMetadata(newEntry({ path, file: join(directory, path) }))
      : undefined;
  const manifest = await textOf("package.json");
  return {
    input,
    kind: "folder",
    size: members.reduce((total, { size }) => total + size, 0),
    members,
    directory,
    manifest: manifest === undefined ? undefined : parseManifest(manifest),
    sbom: await textOf(SBOM_NAME),
  };
}

/** Links are listed and never followed. Pipes, sockets and devices are not opened. */
function* walk(directory: string, prefix: string): Generator<Member> {
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const file = join(directory, entry.name);
    const path = `${prefix}${entry.name}`;
    if (entry.isSymbolicLink()) yield { path, size: 0, linkTarget: readlinkSync(file) };
    else if (entry.isDirectory()) yield* walk(file, `${path}/`);
    else if (entry.isFile()) yield inspectFile(file, path);
  }
}
