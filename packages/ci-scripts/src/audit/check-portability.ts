import type { Architecture } from "../binary/elf/architecture.ts";
import type { LinkGraph } from "../linking/link-graph.ts";
import { isExternal, type Link, type LinkNode } from "../linking/link-node.ts";
import { fits, type LinuxTag, policyName, strictest } from "../policy/platform-tag.ts";
import { versionsAllowedBy } from "../policy/policy-table.ts";
import { byFloorDescending, type Requirement } from "../policy/requirements.ts";
import { compareVersions } from "../version-order.ts";
import type { RequirementsOf } from "./earned-tags.ts";
import { type FindingCode, listed, problem, type RatedFinding, warning } from "./finding.ts";

/** Checks what each binary needs of the system against the strictest of the tags that it fits. */
export function checkPortability(
  tags: readonly LinuxTag[],
  graph: LinkGraph,
  requirementsOf: RequirementsOf,
): RatedFinding[] {
  return graph.packaged.flatMap((node) => {
    const tag = strictest(tags.filter((each) => each.libc && fits(each, node.binary)));
    const libraries = checkLibraries(node, tag, isExternal);
    return tag ? [...checkRequirements(node, requirementsOf(node), tag), ...libraries] : libraries;
  });
}

export function checkRequirements(
  { path, binary }: LinkNode,
  requirements: readonly Requirement[],
  tag: LinuxTag,
): RatedFinding[] {
  const unmet = requirements.filter(({ floor }) => floor > tag.minor).sort(byFloorDescending);
  return unmet.map((requirement) => {
    const message = `${path} ${describeUnmet(requirement, tag, binary.architecture)}.`;
    return problem(CODES[requirement.kind], path, message);
  });
}

/** Without a tag, needing an outside library is no fault, and only one that cannot be found is worth a word. */
export function checkLibraries(
  node: LinkNode,
  tag: LinuxTag | undefined,
  select: (link: Link) => boolean,
): RatedFinding[] {
  const { path, binary, libc } = node;
  const rate = tag ? problem : warning;
  const links = [...node.links].filter(([, link]) => select(link));
  return links.flatMap(([name, link]) => {
    const needs = `${path} needs ${name}`;
    if (link.kind === "missing") {
      const message =
        `${needs}, which is neither in the package nor on this machine for ${binary.architecture} and ${libc}. ` +
        "Put its folder on LD_LIBRARY_PATH and run repair, or pass --exclude if users get it elsewhere.";
      return rate("unresolved-library", path, message);
    }
    if (link.kind === "unreachable") {
      const message = `${needs}, but its search path does not lead to ${link.node.path}. Run repair.`;
      return rate("unresolved-library", path, message);
    }
    if (!tag) return [];
    const message = `${needs}, which ${policyName(tag)} does not provide. ${CURES[link.kind]}.`;
    return problem("outside-library", path, message);
  });
}

const CODES: Record<Requirement["kind"], FindingCode> = {
  version: "symbol-too-new",
  "banned-symbol": "banned-symbol",
  library: "outside-library",
  "cpu-level": "cpu-level-too-new",
};

const CURES: Partial<Record<Link["kind"], string>> = {
  outside: "Run repair to graft it, or pass --exclude if users get it elsewhere",
  "host-runtime": "An extension gets these symbols from the process that loads it: run repair to unlink it",
  "gpu-vendor": "Pass --exclude if users get it elsewhere, or run repair",
};

function describeUnmet(requirement: Requirement, tag: LinuxTag, architecture: Architecture): string {
  const { kind, library, version = "", symbols, policy } = requirement;
  const claimed = policyName(tag);
  const retag = policy === Infinity ? "" : `, or tag it ${policyName({ libc: tag.libc, minor: policy })}`;
  switch (kind) {
    case "version": {
      const needs = symbols.length > 0 ? listed(symbols.map((symbol) => `${symbol}@${version}`)) : version;
      const newest = newestAllowedLike(version, tag, architecture);
      const limit = newest ? `allows up to ${newest}` : "does not allow it";
      return `needs ${needs}, but ${claimed} ${limit}. Build on an older sysroot${retag}`;
    }
    case "banned-symbol":
      return `needs ${symbols[0]} from ${library}, which not every ${claimed} system has. Avoid it${retag}`;
    case "library":
      return `needs ${library}, which not every ${claimed} system has. Avoid it${retag}`;
    case "cpu-level":
      return `is marked as needing ${version}, but ${claimed} covers every x86_64 processor. Build for the baseline`;
  }
}

/** `GLIBCXX_3.4.24` for `GLIBCXX_3.4.29` under manylinux_2_28. A version that is not a number has no like. */
function newestAllowedLike(version: string, tag: LinuxTag, architecture: Architecture): string | undefined {
  const family = /^([A-Z]+)_\d/.exec(version)?.[1];
  if (family === undefined) return undefined;
  if (family === "GLIBC") return `GLIBC_2.${tag.minor}`;
  const numbered = new RegExp(`^${family}_([\\d.]+)$`);
  const numbers = versionsAllowedBy(tag.minor, architecture).flatMap(
    (each) => numbered.exec(each)?.[1] ?? [],
  );
  const newest = numbers.sort(compareVersions).at(-1);
  return newest && `${family}_${newest}`;
}
