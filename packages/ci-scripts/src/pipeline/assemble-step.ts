import { cp, mkdir, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { safeMemberPath } from "../archive/member-path.ts";
import type { PackageSettings } from "../config/settings.ts";
import { CheckError, messageOf } from "../errors.ts";
import { readProgram, type Supervisor } from "../toolchain/program.ts";
import { layoutOf } from "./layout.ts";
import { builtPackages, type Plan } from "./plan.ts";
import { type ReleaseIdentity, readPackageJson } from "./release-identity.ts";

/** A package laid out in a folder, as it will be installed. */
export interface AssembledPackage {
  readonly name: string;
  readonly folder: string;
  readonly settings: PackageSettings;
}

interface Contents {
  readonly manifest: { readonly name: string } & Record<string, unknown>;
  /** From the path in the package to the file on disk. */
  readonly files: Record<string, string>;
}

const projectManifestSchema = z.looseObject({
  name: z.string(),
  optionalDependencies: z.record(z.string(), z.string()).optional(),
});
const packListSchema = z.tuple([z.object({ files: z.array(z.object({ path: z.string() })) })]);

/** Lays out every package whose part was built. */
export async function assemblePackages(
  plan: Plan,
  identity: ReleaseIdentity,
  supervisor: Supervisor,
): Promise<AssembledPackage[]> {
  const built = builtPackages(plan);
  const assembled: AssembledPackage[] = [];
  for (const settings of built) {
    const { manifest, files } =
      settings.project === undefined
        ? binaryContents(plan, settings)
        : await projectContents(resolve(plan.root, settings.project), supervisor);
    const { name } = manifest;
    if (assembled.some((other) => other.name === name))
      throw new CheckError(`Two packages are named ${name}.`);

    const folder = join(layoutOf(plan.root).work, "assembled", fileStem(name));
    await mkdir(folder, { recursive: true });
    const included = Object.entries(settings.include ?? {}).map(([path, file]) => [
      path,
      resolve(plan.root, file),
    ]);
    for (const [path, file] of [...Object.entries(files), ...included])
      await copyInto(folder, path, file, name);

    const siblings = (settings.optionalDependencies ?? [])
      .filter((sibling) => built.some((other) => other.name === sibling))
      .map((sibling) => [expandName(sibling), identity.version]);
    const optional = { ...(manifest.optionalDependencies ?? {}), ...Object.fromEntries(siblings) };
    const published = {
      ...{ name, ...identity },
      ...manifest,
      version: identity.version,
      ...(siblings.length > 0 && { optionalDependencies: optional }),
    };
    await writeFile(join(folder, "package.json"), `${JSON.stringify(published, null, 2)}\n`);
    assembled.push({ name, folder, settings });
  }
  return assembled;
}

/** How npm spells a package's name in a file name. */
export function fileStem(name: string): string {
  return name.replace("@", "").replace("/", "-");
}

function expandName(name: string): string {
  return name.replaceAll("{platform}", `linux-${process.arch}-${hostLibc() === "glibc" ? "gnu" : "musl"}`);
}

function hostLibc(): "glibc" | "musl" {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return header.glibcVersionRuntime ? "glibc" : "musl";
}

function binaryContents(
  { root }: Plan,
  { name = "", description, from, files = [] }: PackageSettings,
): Contents {
  const source = from === undefined ? layoutOf(root).out : resolve(root, from);
  const main = files.find((file) => file.endsWith(".node"));
  return {
    manifest: {
      name: expandName(name),
      description,
      main,
      os: ["linux"],
      cpu: [process.arch],
      libc: [hostLibc()],
    },
    files: Object.fromEntries(files.map((file) => [file, resolve(source, file)])),
  };
}

async function projectContents(folder: string, supervisor: Supervisor): Promise<Contents> {
  // Development dependencies may name private workspace packages, which no registry has.
  const { devDependencies: _, ...manifest } = await readPackageJson(
    join(folder, "package.json"),
    projectManifestSchema,
  );
  // npm alone knows what its `files`, .npmignore and built-in rules add up to.
  const args = [
    "pack",
    "--dry-run",
    "--json",
    "--ignore-scripts",
    "--foreground-scripts=false",
    "--loglevel=error",
  ];
  const answer = await readProgram("npm", args, { ...supervisor, cwd: folder });
  const [{ files }] = packListSchema.parse(JSON.parse(answer));
  return { manifest, files: Object.fromEntries(files.map(({ path }) => [path, join(folder, path)])) };
}

async function copyInto(folder: string, path: string, file: string, packageName: string): Promise<void> {
  try {
    const status = await stat(file).catch(() => undefined);
    if (!status) throw new Error(`${file} does not exist`);
    if (status.size === 0 && /\.(node|so)(\.\d+)*$/.test(path)) throw new Error(`${file} is empty`);
    await cp(file, join(folder, safeMemberPath(path)), { recursive: true, dereference: true });
  } catch (error) {
    throw new CheckError(`Cannot put ${path} into ${packageName}: ${messageOf(error)}.`);
  }
}
