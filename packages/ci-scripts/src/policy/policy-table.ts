import type { Architecture } from "../binary/elf/architecture.ts";
import data from "./policy-table.json" with { type: "json" };

/** Written by scripts/update-policy.ts. Each number is the `x` of a manylinux_2_x policy. */
export interface PolicyTable {
  source: string;
  /** The libraries that a system provides, and from which policy on. */
  libraries: Record<string, number>;
  /** By library and symbol, the policy that lifts a ban. Null if none does. */
  bannedUntil: Record<string, Record<string, number | null>>;
  bannedOnMusl: Record<string, string[]>;
  /** By architecture and policy, the symbol versions that it adds, separated by spaces. */
  versions: Record<string, Record<string, string>>;
}

export const POLICY: PolicyTable = data;

/** The policies defined for an architecture, oldest to newest. */
export function policiesOf(architecture: Architecture): number[] {
  return Object.keys(POLICY.versions[architecture] ?? {}).map(Number);
}

/** The oldest policy that allows a symbol version, or Infinity. */
export function policyAllowing(version: string, architecture: Architecture): number {
  const additions = Object.entries(POLICY.versions[architecture] ?? {});
  return Number(additions.find(([, added]) => ` ${added} `.includes(` ${version} `))?.[0] ?? Infinity);
}

/** All the versions that a policy allows. */
export function versionsAllowedBy(policy: number, architecture: Architecture): string[] {
  return Object.entries(POLICY.versions[architecture] ?? {})
    .filter(([minor]) => Number(minor) <= policy)
    .flatMap(([, added]) => added.split(" "));
}
