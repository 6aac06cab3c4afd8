import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { PolicyTable } from "../src/policy/policy-table.ts";

interface AuditwheelPolicy {
  readonly name: string;
  readonly symbol_versions: Record<string, Record<string, string[]>>;
  readonly lib_whitelist: string[];
  readonly blacklist: Record<string, string[]>;
}

/**
 * Turns the policy files in auditwheel's `policy` folder into our table. Each of their policies repeats
 * the one before, so the table keeps only the policy at which each thing becomes allowed.
 */
export function condensePolicy(folder: string): PolicyTable {
  const read = (family: string): AuditwheelPolicy[] =>
    JSON.parse(readFileSync(join(folder, `${family}-policy.json`), "utf8")).slice(1);
  const table: PolicyTable = {
    source: "Figures from auditwheel's policy files. MIT licence, Copyright (c) 2016 Robert T. McGibbon.",
    libraries: {},
    bannedUntil: {},
    bannedOnMusl: read("musllinux").at(-1)?.blacklist ?? {},
    versions: {},
  };
  const seen = new Set<string>();
  const isNew = (key: string) => !seen.has(key) && Boolean(seen.add(key));

  for (const policy of read("manylinux")) {
    const minor = Number(policy.name.split("_")[2]);
    for (const library of policy.lib_whitelist) table.libraries[library] ??= minor;
    for (const [library, symbols] of Object.entries(table.bannedUntil)) {
      for (const symbol of Object.keys(symbols)) {
        if (!policy.blacklist[library]?.includes(symbol)) symbols[symbol] ??= minor;
      }
    }
    for (const [library, symbols] of Object.entries(policy.blacklist)) {
      const banned = Object.fromEntries(symbols.map((symbol) => [symbol, null]));
      table.bannedUntil[library] = { ...table.bannedUntil[library], ...banned };
    }
    for (const [architecture, families] of Object.entries(policy.symbol_versions)) {
      const added = Object.entries(families)
        .flatMap(([family, versions]) => versions.map((version) => `${family}_${version}`))
        .filter((version) => isNew(`${architecture} ${version}`));
      table.versions[architecture] = { ...table.versions[architecture], [minor]: added.join(" ") };
    }
  }
  return table;
}
