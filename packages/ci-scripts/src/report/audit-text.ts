import type { AuditReport } from "../audit/report.ts";
import { printable } from "../printable.ts";
import { outlineOf } from "./audit-outline.ts";
import { alignColumns } from "./columns.ts";

/** The report for a terminal or a log. */
export function auditText(report: AuditReport): string {
  const { title, facts, cards, findings, verdict } = outlineOf(report);
  const blocks = [
    alignColumns(facts),
    alignColumns(cards),
    findings.map((finding) => finding.join(": ")),
    [verdict],
  ];
  const body = blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => printable(`  ${line}`)).join("\n"));
  return `${printable(title)}\n${body.join("\n\n")}`;
}
