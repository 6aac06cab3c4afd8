import { type LinkGraph, resolveLinks } from "../linking/link-graph.ts";
import { PatternSet } from "../name-patterns.ts";
import type { PackageContents } from "../package/contents.ts";
import { externalLibrariesIn } from "../package/sbom.ts";
import { type LinuxTag, parseLinuxTag } from "../policy/platform-tag.ts";
import { requirementsOf } from "../policy/requirements.ts";
import { type EarnedTags, earnedTags, type RequirementsOf } from "./earned-tags.ts";
import type { Settings } from "./options.ts";

/** How a package links and what that earns. Both the audit and the repair start from it. */
export interface Analysis {
  readonly graph: LinkGraph;
  readonly earned: readonly EarnedTags[];
  readonly requirementsOf: RequirementsOf;
  /** The platform tags that a wheel gives itself. */
  readonly ownClaims: readonly string[];
  /** The Linux tags among those, and the ones in the settings. */
  readonly tags: readonly LinuxTag[];
  readonly unusedExcludes: readonly string[];
}

export function analyse(contents: PackageContents, settings: Settings): Analysis {
  const { wheel } = contents;
  const ownClaims = [...new Set(wheel?.name?.platforms ?? wheel?.tags.map((tag) => tag.replace(/^.*-/, "")))];
  const tags = [...settings.tags, ...ownClaims.flatMap((claim) => parseLinuxTag(claim) ?? [])];
  const exclude = new PatternSet(settings.exclude);
  const graph = resolveLinks(contents, {
    ...settings,
    exclude,
    declaredExternal: externalLibrariesIn(contents.sbom),
    defaultLibc: tags[0]?.libc ?? (contents.manifest?.libc.join() === "musl" ? "musl" : "glibc"),
  });
  // A maintainer who accepts the CPU level wants the tag that the libraries earn.
  const countsCpuLevel = !settings.ignore.includes("cpu-level-too-new");
  const counted: RequirementsOf = ({ binary, libc }) =>
    requirementsOf(binary, libc).filter(({ kind }) => countsCpuLevel || kind !== "cpu-level");
  const earned = earnedTags(graph, counted);
  return { graph, earned, requirementsOf: counted, ownClaims, tags, unusedExcludes: exclude.unused() };
}
