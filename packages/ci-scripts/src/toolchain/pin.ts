import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { readYamlDocument } from "../config/yaml-file.ts";
import { InputError } from "../errors.ts";
import { type Environment, packageName } from "./environment-file.ts";
import { cacheDirectory, micromambaCreate, withCacheLock } from "./micromamba.ts";
import type { Supervisor } from "./program.ts";

const solutionSchema = z.object({
  actions: z.object({
    LINK: z.array(z.object({ name: z.string(), version: z.string(), build: z.string() })),
  }),
});

/** Solves an environment's packages afresh, and writes the exact builds into its file. */
export async function pinEnvironment(environment: Environment, supervisor: Supervisor): Promise<string[]> {
  const { file, platform, packages, packagesWithoutDependencies: bare } = environment;
  if (packages.length + bare.length === 0) throw new InputError(`${file} lists no packages.`);

  const solve = async (specs: readonly string[]): Promise<string[]> => {
    if (specs.length === 0) return [];
    const args = ["--dry-run", "--json", "--platform", platform, ...specs];
    const answer = await micromambaCreate(join(cacheDirectory(), "dry-run"), args, supervisor);
    const { LINK } = solutionSchema.parse(JSON.parse(answer)).actions;
    return LINK.map(({ name, version, build }) => `${name}=${version}=${build}`);
  };
  const pins = await withCacheLock(supervisor, async () => {
    // Solved together, so that the builds agree; the dependencies of the bare packages are then left out.
    const all = await solve([...packages, ...bare]);
    if (bare.length === 0) return all.sort();
    const wanted = new Set([...(await solve(packages)), ...bare].map(packageName));
    return all.filter((pin) => wanted.has(packageName(pin))).sort();
  });

  const document = await readYamlDocument(file);
  document.set("pins", document.createNode(pins));
  await writeFile(file, document.toString({ lineWidth: 0, flowCollectionPadding: false }));
  return pins;
}
