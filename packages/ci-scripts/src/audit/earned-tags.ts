import type { Architecture } from "../binary/elf/architecture.ts";
import type { LinkGraph } from "../linking/link-graph.ts";
import { isExternal, type LinkNode } from "../linking/link-node.ts";
import { type LinuxTag, tagName } from "../policy/platform-tag.ts";
import { policiesOf } from "../policy/policy-table.ts";
import { ASSUMED_MUSL_MINOR, byFloorDescending, type Requirement } from "../policy/requirements.ts";
import type { Limit } from "./report.ts";

/** What the binaries of one architecture and C library earn. */
export interface EarnedTags {
  readonly now: LinuxTag;
  /** With the outside libraries that were found grafted in. */
  readonly repaired: LinuxTag & { readonly architecture: Architecture };
  readonly repairable: boolean;
  readonly limits: readonly Limit[];
}

export type RequirementsOf = (node: LinkNode) => readonly Requirement[];

export function earnedTags({ packaged, outside }: LinkGraph, requirementsOf: RequirementsOf): EarnedTags[] {
  const platformOf = ({ binary, libc }: LinkNode) => `${libc} ${binary.architecture}`;
  const examples = new Map(packaged.map((node) => [platformOf(node), node]));
  return [...examples].map(([platform, { binary, libc }]) => {
    const { architecture } = binary;
    const nodes = [...packaged, ...outside].filter((node) => platformOf(node) === platform);
    const links = nodes.flatMap((node) => [...node.links.values()]);
    const needs = nodes.flatMap((node) => requirementsOf(node).map((requirement) => ({ node, requirement })));
    const oldest = libc === "musl" ? ASSUMED_MUSL_MINOR : (policiesOf(architecture)[0] ?? Infinity);
    const minor = needs.reduce((newest, { requirement }) => Math.max(newest, requirement.policy), oldest);
    const repaired = { libc, minor, architecture };
    return {
      now: links.some(isExternal) ? { ...repaired, minor: Infinity } : repaired,
      repaired,
      repairable: links.every(({ kind }) => kind !== "missing"),
      limits: needs
        .filter(({ requirement }) => requirement.policy === minor && minor > oldest)
        .sort((a, b) => byFloorDescending(a.requirement, b.requirement))
        .flatMap(({ node, requirement: { library = null, version = null, symbols } }) =>
          (symbols.length > 0 ? symbols : [null]).map((symbol) => ({
            file: node.path,
            library,
            symbol,
            version,
            tag: tagName(repaired),
          })),
        ),
    };
  });
}
