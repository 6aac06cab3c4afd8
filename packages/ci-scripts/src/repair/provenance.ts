import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { runTool } from "./run-tool.ts";

/** The installed package that a library belongs to, which is what vulnerability scanners match on. */
export interface Provenance {
  readonly version: string;
  readonly purl: string;
}

/** Asks conda's records, dpkg, rpm and apk. A file that none of them owns is left out. */
export async function findProvenance(files: readonly string[]): Promise<Map<string, Provenance>> {
  const found = fromConda(files);
  // Package managers are slow to answer, and own nothing elsewhere.
  const installed = files.filter((file) => !found.has(file) && /^\/(usr|lib\w*|opt)\//.test(file));
  if (installed.length === 0) return found;
  const answers = await Promise.all([fromDpkg, fromRpm, fromApk].map((ask) => ask(installed)));
  return new Map([...found, ...answers.flat()]);
}

type Answers = (readonly [file: string, provenance: Provenance])[];

function fromConda(files: readonly string[]): Map<string, Provenance> {
  const found = new Map<string, Provenance>();
  for (const prefix of new Set(files.flatMap((file) => condaPrefixOf(file) ?? []))) {
    for (const record of readdirSync(join(prefix, "conda-meta"))) {
      const [, name, version, build = ""] = /^(.+)-([^-]+)-([^-]+)\.json$/.exec(record) ?? [];
      if (!name || !version) continue;
      // The records list every file and run to megabytes, so they are searched rather than parsed.
      const text = readFileSync(join(prefix, "conda-meta", record));
      const owned = files.filter((file) => text.includes(JSON.stringify(relative(prefix, file))));
      for (const file of owned)
        found.set(file, {
          version,
          purl: `${purl("conda", name, version)}?build=${encodeURIComponent(build)}`,
        });
    }
  }
  return found;
}

function condaPrefixOf(path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return existsSync(join(parent, "conda-meta")) ? parent : condaPrefixOf(parent);
}

async function fromDpkg(files: readonly string[]): Promise<Answers> {
  // Where /lib is a link to /usr/lib, dpkg knows a file by only one of its two paths.
  const spellings = (file: string) => [file, file.replace(/^\/usr/, "")];
  const owners = await ask("dpkg-query", ["--search", ...files.flatMap(spellings)]);
  const ownerOf = new Map(
    [...owners.matchAll(/^([\w.+:-]+): (.+)$/gm)].map(([, owner = "", file]) => [file, owner]),
  );
  if (ownerOf.size === 0) return [];
  const table = await ask("dpkg-query", ["--show", ...new Set(ownerOf.values())]);
  const versionOf = new Map(table.split("\n").map((line) => line.split("\t") as [string, string]));
  return files.flatMap((file) => {
    const [owner = ""] = spellings(file).flatMap((path) => ownerOf.get(path) ?? []);
    return answer(file, "deb", owner.replace(/:.*/, ""), versionOf.get(owner));
  });
}

function fromRpm(files: readonly string[]): Promise<Answers> {
  const format = "%{NAME}\\t%{VERSION}-%{RELEASE}\\n";
  return askEach(files, "rpm", ["--query", "--queryformat", format, "--file"], /^(\S+)\t(\S+)$/m);
}

function fromApk(files: readonly string[]): Promise<Answers> {
  return askEach(files, "apk", ["info", "--who-owns"], /is owned by (\S+)-([^-\s]+-r\d+)$/m);
}

async function askEach(
  files: readonly string[],
  program: string,
  args: readonly string[],
  reply: RegExp,
): Promise<Answers> {
  const answers: Answers = [];
  for (const file of files) {
    const [, name, version] = reply.exec(await ask(program, [...args, file])) ?? [];
    answers.push(...answer(file, program, name, version));
  }
  return answers;
}

/** These programs fail if any one file is unknown, and still answer for the others. Most machines have only one. */
function ask(program: string, args: readonly string[]): Promise<string> {
  return runTool(program, args).catch((error: { stdout?: string }) => error.stdout ?? "");
}

function answer(file: string, type: string, name?: string, version?: string): Answers {
  if (!name || !version) return [];
  const release = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";
  const distribution = /^ID="?([\w.-]+)/m.exec(release)?.[1] ?? "linux";
  return [[file, { version, purl: purl(`${type}/${distribution}`, name, version) }]];
}

function purl(prefix: string, name: string, version: string): string {
  return `pkg:${prefix}/${encodeURIComponent(name)}@${encodeURIComponent(version).replaceAll("%3A", ":")}`;
}
