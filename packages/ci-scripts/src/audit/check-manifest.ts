import { posix } from "node:path";
import { ARCHITECTURES } from "../binary/elf/architecture.ts";
import type { LinkGraph } from "../linking/link-graph.ts";
import type { PackageContents } from "../package/contents.ts";
import { admits, type NpmManifest, named } from "../package/npm-manifest.ts";
import { type FindingCode, problem, type RatedFinding, warning } from "./finding.ts";

const MANIFEST = "package.json";

/** Checks that `os`, `cpu` and `libc` send the package to the machines that its binaries run on, and no others. */
export function checkManifest(
  { manifest, members }: PackageContents,
  { packaged }: LinkGraph,
): RatedFinding[] {
  if (!manifest) return [];
  const findings: RatedFinding[] = [];
  const main = posix.normalize(manifest.main ?? ".");
  if (
    main.endsWith(".node") &&
    !members.some(({ path, linkTarget }) => path === main && linkTarget === undefined)
  ) {
    findings.push(
      problem(
        "missing-binary",
        MANIFEST,
        `"main" is ${main}, which is not in the package. Check what the build packed.`,
      ),
    );
  }

  const systems = new Set(
    members.flatMap(({ binary }) => (binary?.linux ? "linux" : (binary?.unjudged?.os ?? []))),
  );
  if (systems.size === 0) {
    // A package of scripts may well be for one system, but it has no reason to be for one processor.
    if (named(manifest.cpu).length === 0 || findings.length > 0) return findings;
    return [
      problem(
        "missing-binary",
        MANIFEST,
        `"cpu" is ${JSON.stringify(manifest.cpu)}, but the package holds no binary. Check what the build packed.`,
      ),
    ];
  }

  const compare = (
    field: "os" | "cpu" | "libc",
    code: FindingCode,
    found: readonly (readonly [string, string | null])[],
    all: ReadonlySet<string | null>,
  ) => {
    const stated = `"${field}" is ${JSON.stringify(manifest[field])}`;
    const misfits = found.filter(([, value]) => value !== null && !admits(manifest[field], value));
    const unearned =
      misfits.length > 0 || all.has(null) ? [] : named(manifest[field]).filter((value) => !all.has(value));
    findings.push(
      ...misfits.map(([path, value]) =>
        problem(
          code,
          path,
          `${path} is for ${value}, but in package.json ${stated}. Rebuild it, or correct the field.`,
        ),
      ),
      ...unearned.map((value) =>
        problem(
          code,
          MANIFEST,
          `${stated}, but the package holds no binary for ${value}. Add one, or correct the field.`,
        ),
      ),
    );
  };
  compare(
    "os",
    "wrong-os",
    packaged.map(({ path }) => [path, "linux"]),
    systems,
  );
  if (packaged.length === 0) return findings;
  const cpus = packaged.map(({ path, binary }) => [path, ARCHITECTURES[binary.architecture].npm] as const);
  const libcs = packaged.map(({ path, binary }) => [path, binary.libc] as const);
  // A static binary suits either C library, unless it lies beside ones that do not.
  const linked = new Set<string | null>(libcs.flatMap(([, libc]) => libc ?? []));
  compare("cpu", "wrong-architecture", cpus, new Set(cpus.map(([, cpu]) => cpu)));
  compare("libc", "wrong-libc", libcs, linked.size > 0 ? linked : new Set([null]));
  return [...findings, ...checkLibcDeclared(manifest, linked)];
}

function checkLibcDeclared({ os, libc }: NpmManifest, linked: ReadonlySet<string | null>): RatedFinding[] {
  if (os.join() !== "linux" || libc.length > 0 || linked.size !== 1) return [];
  const [only] = linked;
  const message = `The binaries need ${only}, but package.json lets npm install them with any C library. Add "libc": ["${only}"].`;
  return [warning("libc-not-declared", MANIFEST, message)];
}
