import { basename } from "node:path";
import { PatternSet } from "../name-patterns.ts";
import type { PackageContents } from "../package/contents.ts";
import { scanPackage } from "../package/scan-package.ts";
import { type LinuxTag, tagName } from "../policy/platform-tag.ts";
import { analyse } from "./analysis.ts";
import { checkBinary } from "./check-binaries.ts";
import { checkFit, checkMuslVersion } from "./check-fit.ts";
import { checkFormats } from "./check-formats.ts";
import { checkGpuCode } from "./check-gpu-code.ts";
import { checkManifest } from "./check-manifest.ts";
import { checkLinks, checkSize } from "./check-packaging.ts";
import { checkPortability } from "./check-portability.ts";
import { checkWheel } from "./check-wheel.ts";
import { type Finding, type RatedFinding, warning } from "./finding.ts";
import { gpuReport } from "./gpu-report.ts";
import { collectUnits } from "./gpu-units.ts";
import { namesWithStatus, neededLibraries } from "./needed-libraries.ts";
import { type AuditOptions, type Settings, toSettings } from "./options.ts";
import type { AuditReport } from "./report.ts";

/**
 * Audits a wheel, an npm tarball, a folder or one binary. It runs no program, and nothing from the input.
 * Faults are returned as `problems`; only bad options and unreadable input are thrown.
 */
export async function audit(input: string, options: AuditOptions = {}): Promise<AuditReport> {
  return auditWith(input, await toSettings(options));
}

export async function auditWith(input: string, settings: Settings): Promise<AuditReport> {
  return judge(await scanPackage(input, settings.maxUnpacked), settings);
}

function judge(contents: PackageContents, settings: Settings): AuditReport {
  const { input, kind, size, members } = contents;
  const { graph, earned, requirementsOf, ownClaims, tags, unusedExcludes } = analyse(contents, settings);
  const askedClaims = settings.tags.map(tagName);
  const claimed = [...new Set([...ownClaims, ...askedClaims])];
  const allowPartial = new PatternSet(settings.allowPartial);
  const units = collectUnits(members, allowPartial);
  const unused = (option: string, what: string) => (pattern: string) =>
    warning(
      "unused-pattern",
      basename(input),
      `${option} ${pattern} matches no ${what}. Check its spelling.`,
    );

  const findings = [
    ...[ownClaims, askedClaims].flatMap((claims) =>
      claims.length > 0 ? checkFit(claims, graph, input) : [],
    ),
    ...checkPortability(tags, graph, requirementsOf),
    ...checkMuslVersion(tags, input),
    ...checkManifest(contents),
    ...graph.packaged.flatMap(checkBinary),
    ...checkFormats(contents, claimed),
    ...checkGpuCode(units, { ...settings, allowPartial }, basename(input)),
    ...checkWheel(contents),
    ...checkLinks(contents),
    ...checkSize(contents, settings.maxSize),
    ...unusedExcludes.map(unused("--exclude", "needed library")),
    ...allowPartial.unused().map(unused("--allow-partial", "file or target with GPU code")),
  ];
  const fails = ({ severity, code }: RatedFinding) =>
    severity === "problem" && !settings.ignore.includes(code);

  const unjudged = members.flatMap(({ path, binary }) =>
    binary?.unjudged ? [{ file: path, ...binary.unjudged }] : [],
  );
  const withoutLinuxBinaries =
    unjudged.some(({ os }) => os) || (kind === "binary" && unjudged.length > 0) ? null : "any";
  const joined = (each: readonly LinuxTag[]) =>
    [...new Set(each.map(tagName))].sort().join(".") || withoutLinuxBinaries;
  const libraries = neededLibraries(graph);
  return {
    file: input,
    kind,
    size,
    unpackedSize: members.reduce((total, member) => total + member.size, 0),
    platform: joined(earned.map(({ now }) => now)),
    afterRepair: earned.every(({ repairable }) => repairable)
      ? joined(earned.map(({ repaired }) => repaired))
      : null,
    claimed,
    limitedBy: earned.flatMap(({ limits }) => limits),
    external: namesWithStatus(libraries, "outside", "unreachable", "host-runtime", "gpu-vendor", "missing"),
    unresolved: namesWithStatus(libraries, "missing"),
    libraries,
    binaries: graph.packaged.map(({ path, binary }) => ({
      file: path,
      architecture: binary.architecture,
      libc: binary.libc,
    })),
    unjudged: unjudged.map(({ file, format }) => ({ file, format })),
    gpu: gpuReport(units, settings.cards),
    problems: distinct(findings.filter(fails)),
    warnings: distinct(findings.filter((finding) => !fails(finding))),
  };
}

function distinct(findings: readonly RatedFinding[]): Finding[] {
  return [...new Map(findings.map(({ code, file, message }) => [message, { code, file, message }])).values()];
}
