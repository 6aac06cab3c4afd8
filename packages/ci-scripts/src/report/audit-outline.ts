import { type Finding, listed } from "../audit/finding.ts";
import type { AuditReport, CardVerdict, Limit, NeededLibrary } from "../audit/report.ts";
import { formatByteSize } from "../byte-size.ts";
import { namesIn } from "../targets/target-set.ts";

/** A report as plain cells, which the terminal and the step summary each lay out and escape in their own way. */
export interface Outline {
  readonly title: string;
  readonly facts: readonly (readonly [label: string, value: string])[];
  /** With its header row, or empty. */
  readonly cards: readonly (readonly string[])[];
  readonly findings: readonly (readonly [label: string, message: string])[];
  readonly verdict: string;
}

export function outlineOf(report: AuditReport): Outline {
  const { file, kind, size, platform, afterRepair, claimed, limitedBy, libraries, gpu, problems, warnings } =
    report;
  const needed = libraries
    .filter(({ status }) => status !== "system")
    .sort((a, b) => Number(a.status === "outside") - Number(b.status === "outside"));
  const facts: (readonly [string, string | false])[] = [
    [
      "Platform",
      platform === "any" ? "any (no Linux binaries)" : (platform ?? "not judged (no Linux binaries)"),
    ],
    ["After repair", afterRepair !== platform && (afterRepair ?? "unknown until every library is found")],
    ["Claimed", claimed.join(", ")],
    ...labelOnce("Held back by", shortened(describeLimits(limitedBy), MOST_LIMITS)),
    ...labelOnce("Needs", shortened(needed.map(describeLibrary), MOST_OF_A_KIND)),
    [
      "GPU code",
      gpu.units > 0 &&
        `${namesIn(gpu).join(" ") || "nothing in common"} (${counted(gpu.units, "translation unit")})`,
    ],
    ["Only in some", gpu.partial.join(" ")],
  ];
  return {
    title: `${file} (${KINDS[kind]}, ${formatByteSize(size)})`,
    facts: facts.flatMap(([label, value]) => (value ? [[label, value] as const] : [])),
    cards:
      gpu.cards.length > 0 ? [["Cards", "Target", "Runs", "Least driver"], ...gpu.cards.map(cardRow)] : [],
    findings: [...describeFindings("problem", problems), ...describeFindings("warning", warnings)],
    verdict: `${counted(problems.length, "problem")}, ${counted(warnings.length, "warning")}`,
  };
}

const KINDS: Record<AuditReport["kind"], string> = {
  wheel: "wheel",
  npm: "npm package",
  archive: "archive",
  folder: "folder",
  binary: "binary",
};

const RUNS: Record<CardVerdict["runs"], string> = {
  native: "natively",
  ptx: "through PTX",
  no: "does not run",
};

const STATUSES: Record<NeededLibrary["status"], string> = {
  system: "from the system",
  driver: "from the user's GPU driver",
  excluded: "excluded: users must provide it",
  outside: "outside the package, at",
  unreachable: "off the search path, at",
  "host-runtime": "the interpreter's own library: repair unlinks it",
  "gpu-vendor": "from CUDA or ROCm: grafted only on request",
  missing: "not found",
};

const MOST_LIMITS = 5;
const MOST_OF_A_KIND = 20;

function describeLimits(limits: readonly Limit[]): string[] {
  const byFile = new Map<string, string[]>();
  for (const { file, library, symbol, version } of limits) {
    const needs = byFile.get(file) ?? [];
    needs.push([symbol, version].filter(Boolean).join("@") || `${library}`);
    byFile.set(file, needs);
  }
  return [...byFile].map(([file, needs]) => `${file}: ${listed(needs)}`);
}

function shortened(lines: readonly string[], most: number): readonly string[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), `and ${lines.length - most} more, which --json lists`];
}

function describeLibrary({ name, status, path }: NeededLibrary): string {
  return `${name} (${STATUSES[status]}${path ? ` ${path}` : ""})`;
}

function describeFindings(severity: string, findings: readonly Finding[]): (readonly [string, string])[] {
  return [...new Set(findings.map(({ code }) => code))].flatMap((code) => {
    const messages = findings.filter((finding) => finding.code === code).map(({ message }) => message);
    return shortened(messages, MOST_OF_A_KIND).map((message) => [`${severity} ${code}`, message] as const);
  });
}

function cardRow({ name, target, runs, driver }: CardVerdict): string[] {
  return [name, target, RUNS[runs], driver ?? ""];
}

function labelOnce(label: string, lines: readonly string[]): (readonly [string, string])[] {
  return lines.map((line, index) => [index === 0 ? label : "", line]);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
