import { basename } from "node:path";
import type { LinkGraph } from "../linking/link-graph.ts";
import type { LinkNode } from "../linking/link-node.ts";
import { fits, type LinuxTag, parseLinuxTag, policyName } from "../policy/platform-tag.ts";
import { ASSUMED_MUSL_MINOR } from "../policy/requirements.ts";
import { listed, problem, type RatedFinding, warning } from "./finding.ts";

/** Checks that every binary fits one of a set of tags, and that every tag has a binary. */
export function checkFit(claims: readonly string[], { packaged }: LinkGraph, input: string): RatedFinding[] {
  const tags = claims.flatMap((claim) => parseLinuxTag(claim) ?? []);
  const misfits = packaged.filter(({ binary }) => !tags.some((tag) => fits(tag, binary)));
  if (misfits.length > 0) return misfits.map((node) => describeMisfit(node, tags, claims));

  const unearned = claims.filter((claim) => {
    const tag = parseLinuxTag(claim);
    return tag && !packaged.some(({ binary }) => fits(tag, binary));
  });
  if (unearned.length === 0) return [];
  const message = `${basename(input)} holds no binary for ${listed(unearned)}. Check what the build packed.`;
  return [problem("missing-binary", basename(input), message)];
}

export function checkMuslVersion(tags: readonly LinuxTag[], input: string): RatedFinding[] {
  const older = tags.find(({ libc, minor }) => libc === "musl" && minor < ASSUMED_MUSL_MINOR);
  if (!older) return [];
  const message = `musl has no symbol versions, so ${policyName(older)} cannot be checked. Test on that musl.`;
  return [warning("unmeasured-tag", basename(input), message)];
}

function describeMisfit(
  { path, binary }: LinkNode,
  tags: readonly LinuxTag[],
  claims: readonly string[],
): RatedFinding {
  const against = `but the tag is ${listed(claims)}. Rebuild or retag it.`;
  if (!claims.some((claim) => claim.includes("linux"))) {
    return problem("wrong-os", path, `${path} is for Linux, ${against}`);
  }
  if (tags.some((tag) => fits({ ...tag, libc: null }, binary))) {
    return problem("wrong-libc", path, `${path} is linked to ${binary.libc}, ${against}`);
  }
  return problem("wrong-architecture", path, `${path} is for ${binary.architecture}, ${against}`);
}
