import type { Analysis } from "../audit/analysis.ts";
import { checkFit } from "../audit/check-fit.ts";
import { checkLibraries, checkRequirements } from "../audit/check-portability.ts";
import type { RatedFinding } from "../audit/finding.ts";
import type { Settings } from "../audit/options.ts";
import type { PackageContents } from "../package/contents.ts";
import { fits, type LinuxTag, parseLinuxTag, strictest, tagName } from "../policy/platform-tag.ts";
import { policiesOf } from "../policy/policy-table.ts";
import { ASSUMED_MUSL_MINOR } from "../policy/requirements.ts";
import { RepairError } from "./repair-error.ts";

/** The tags that the repaired package will carry. It refuses now whatever patching cannot cure. */
export function chooseTags(
  contents: PackageContents,
  analysis: Analysis,
  settings: Settings,
  onlyAsked: boolean,
): LinuxTag[] {
  const { graph, earned } = analysis;
  const tags = earned.flatMap(({ repaired }): LinuxTag[] => {
    const { libc, architecture } = repaired;
    const asked = settings.tags
      .filter((tag) => fits(tag, { architecture, libc }))
      .map((tag) => ({ ...tag, architecture }));
    if (asked.length === 0) {
      // If no policy fits, the newest one is what the reasons are given against.
      const newest = libc === "musl" ? ASSUMED_MUSL_MINOR : Math.max(...policiesOf(architecture));
      return [repaired.minor === Infinity ? { ...repaired, minor: newest } : repaired];
    }
    return !onlyAsked && asked.every(({ minor }) => repaired.minor < minor) ? [repaired, ...asked] : asked;
  });

  const problems = [
    ...checkIntendedPlatform(contents, analysis, settings),
    ...[...graph.packaged, ...graph.outside].flatMap((node) => {
      const tag = strictest(tags.filter((each) => fits(each, { ...node.binary, libc: node.libc })));
      if (!tag) return [];
      const missing = checkLibraries(node, tag, ({ kind }) => kind === "missing");
      return [...missing, ...checkRequirements(node, analysis.requirementsOf(node), tag)];
    }),
  ].filter(({ code }) => !settings.ignore.includes(code));
  if (problems.length > 0) throw new RepairError(`Cannot repair ${contents.input}:`, problems);
  if (contents.wheel && earned.length > 1) {
    const platforms = earned.map(({ repaired }) => tagName(repaired)).join(" and ");
    throw new RepairError(
      `Cannot repair ${contents.input}: it mixes binaries for ${platforms}. Build one wheel for each.`,
    );
  }
  return tags;
}

/** Binaries for another machine than the one asked for, or than the wheel's name says, are a build gone wrong. */
function checkIntendedPlatform(
  { input }: PackageContents,
  { graph, ownClaims }: Analysis,
  { tags }: Settings,
): RatedFinding[] {
  const claims = tags.length > 0 ? tags.map(tagName) : ownClaims.filter(parseLinuxTag);
  return claims.length > 0 ? checkFit(claims, graph, input) : [];
}
