import { basename } from "node:path";
import type { LinkGraph } from "../linking/link-graph.ts";
import { isExternal, type Link, type LinkNode } from "../linking/link-node.ts";
import { type LinuxTag, parseLinuxTag, policyName } from "../policy/platform-tag.ts";
import { versionsAllowedBy } from "../policy/policy-table.ts";
import { ASSUMED_MUSL_MINOR, byFloorDescending, type Requirement } from "../policy/requirements.ts";
import { compareVersions } from "../version-order.ts";
import type { RequirementsOf } from "./earned-tags.ts";
import { listed, problem, type RatedFinding, warning } from "./finding.ts";

/** Checks that every binary fits one of a set of tags, and that every tag has a binary. */
export function checkFit(claims: readonly string[], { packaged }: LinkGraph, input: string): RatedFinding[] {
  const tags = claims.flatMap((claim) => parseLinuxTag(claim) ?? []);
  const claimed = listed(claims);
  const misfits = packaged.flatMap(({ path, binary }) => {
    if (tags.some((tag) => fits(tag, binary))) return [];
    const { architecture, libc } = binary;
    if (tags.length === 0) {
      // A Linux tag for an architecture without rules here, such as linux_armv6l, is no claim to another system.
      const code = claims.some((claim) => claim.includes("linux")) ? "wrong-architecture" : "wrong-os";
      return problem(
        code,
        path,
        `${path} is for Linux on ${architecture}, but the tag is ${claimed}. Retag it.`,
      );
    }
    return tags.some((tag) => fits({ ...tag, libc: null }, binary))
      ? problem(
          "wrong-libc",
          path,
          `${path} is linked to ${libc}, but the tag is ${claimed}. Rebuild or retag it.`,
        )
      : problem(
          "wrong-architecture",
          path,
          `${path} is for ${architecture}, but the tag is ${claimed}. Rebuild or retag it.`,
        );
  });
  const unearned = claims.filter((claim) => {
    const tag = parseLinuxTag(claim);
    return tag && !packaged.some(({ binary }) => fits(tag, binary));
  });
  if (misfits.length > 0 || unearned.length === 0) return misfits;
  const name = basename(input);
  return [
    problem(
      "missing-binary",
      name,
      `${name} holds no binary for ${listed(unearned)}. Check what the build packed.`,
    ),
  ];
}

/** Checks each binary against the most demanding of the tags that it fits. */
export function checkPortability(
  tags: readonly LinuxTag[],
  graph: LinkGraph,
  requirementsOf: RequirementsOf,
): RatedFinding[] {
  return graph.packaged.flatMap((node) => {
    const [tag] = tags
      .filter((each) => each.libc && fits(each, node.binary))
      .sort((a, b) => a.minor - b.minor);
    const libraries = checkLibraries(node, tag, isExternal);
    return tag ? [...checkRequirements(node, requirementsOf(node), tag), ...libraries] : libraries;
  });
}

export function checkRequirements(
  node: LinkNode,
  requirements: readonly Requirement[],
  tag: LinuxTag,
): RatedFinding[] {
  return requirements
    .filter(({ floor }) => floor > tag.minor)
    .sort(byFloorDescending)
    .map((requirement) => describeUnmet(node, requirement, tag));
}

export function checkLibraries(
  node: LinkNode,
  tag: LinuxTag | undefined,
  select: (link: Link) => boolean,
): RatedFinding[] {
  return [...node.links].flatMap(([name, link]) => (select(link) ? checkLibrary(node, name, link, tag) : []));
}

export function checkMuslVersion(tags: readonly LinuxTag[], input: string): RatedFinding[] {
  const older = tags.find(({ libc, minor }) => libc === "musl" && minor < ASSUMED_MUSL_MINOR);
  if (!older) return [];
  const message = `musl has no symbol versions, so ${policyName(older)} cannot be checked. Test on that musl.`;
  return [warning("unmeasured-tag", basename(input), message)];
}

export function fits(
  tag: LinuxTag,
  { architecture, libc }: Pick<LinkNode["binary"], "architecture" | "libc">,
): boolean {
  return (tag.architecture ?? architecture) === architecture && (!tag.libc || !libc || tag.libc === libc);
}

function describeUnmet({ path, binary }: LinkNode, requirement: Requirement, tag: LinuxTag): RatedFinding {
  const { kind, library, version = "", symbols, policy } = requirement;
  const claimed = policyName(tag);
  const retag = policy === Infinity ? "" : `, or tag it ${policyName({ libc: tag.libc, minor: policy })}`;
  switch (kind) {
    case "version": {
      const family = version.slice(0, version.indexOf("_") + 1);
      const numbers = versionsAllowedBy(tag.minor, binary.architecture)
        .filter(
          (allowed) =>
            allowed.startsWith(family) && /_\d/.test(allowed.slice(family.length - 1, family.length + 1)),
        )
        .map((allowed) => allowed.slice(family.length));
      const newest = family === "GLIBC_" ? `2.${tag.minor}` : numbers.sort(compareVersions).at(-1);
      const limit =
        newest && /^[A-Z]+_\d/.test(version) ? `allows up to ${family}${newest}` : "does not allow it";
      const needs = symbols.length > 0 ? listed(symbols.map((symbol) => `${symbol}@${version}`)) : version;
      return problem(
        "symbol-too-new",
        path,
        `${path} needs ${needs}, but ${claimed} ${limit}. Build on an older sysroot${retag}.`,
      );
    }
    case "banned-symbol":
      return problem(
        "banned-symbol",
        path,
        `${path} needs ${symbols[0]} from ${library}, which not every ${claimed} system has. Avoid it${retag}.`,
      );
    case "library":
      return problem(
        "outside-library",
        path,
        `${path} needs ${library}, which not every ${claimed} system has. Avoid it${retag}.`,
      );
    case "cpu-level":
      return problem(
        "cpu-level-too-new",
        path,
        `${path} is marked as needing an ${version} processor, but ${claimed} covers all of x86_64. Build for the baseline.`,
      );
  }
}

/** Without a tag, needing an outside library is no fault, and only one that cannot be found is worth a word. */
function checkLibrary(
  { path }: LinkNode,
  name: string,
  link: Link,
  tag: LinuxTag | undefined,
): RatedFinding[] {
  const rate = tag ? problem : warning;
  if (link.kind === "missing") {
    const cure =
      "Put its folder on LD_LIBRARY_PATH and run repair, or pass --exclude if users get it elsewhere";
    return [
      rate(
        "unresolved-library",
        path,
        `${path} needs ${name}, which is neither in the package nor on this machine. ${cure}.`,
      ),
    ];
  }
  if (link.kind === "unreachable") {
    return [
      rate(
        "unresolved-library",
        path,
        `${path} needs ${name}, but its search path does not lead to ${link.node.path}. Run repair.`,
      ),
    ];
  }
  if (!tag) return [];
  const cure =
    link.kind === "host-runtime"
      ? "An extension gets these symbols from the process that loads it: run repair to unlink it"
      : link.kind === "gpu-vendor"
        ? "Pass --exclude if users get it elsewhere, or run repair"
        : "Run repair to graft it, or pass --exclude if users get it elsewhere";
  return [
    problem(
      "outside-library",
      path,
      `${path} needs ${name}, which ${policyName(tag)} does not provide. ${cure}.`,
    ),
  ];
}
