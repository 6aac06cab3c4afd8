import { DIALECT_TITLES, DIALECTS } from "../targets/dialect.ts";
import { formatTargets } from "../targets/format-targets.ts";
import type { ResolvedTargets } from "../targets/resolve-targets.ts";
import { alignColumns } from "./columns.ts";

export function targetsText(targets: ResolvedTargets): string {
  const { dialect, cuda, variables, machineCode, ptx, amd } = targets;
  const source = variables.length > 0 ? ` from ${variables.join(" and ")}` : "";
  const toolkit = cuda ? `checked against CUDA ${cuda}` : "not checked against a toolkit";
  const contents: [string, readonly string[]][] = [
    ["Machine code", machineCode],
    ["PTX", ptx],
    ["AMD", amd],
  ];
  return [
    `Read${source} in ${DIALECT_TITLES[dialect]}'s spelling${machineCode.length + ptx.length > 0 ? `, ${toolkit}` : ""}.`,
    "",
    ...alignColumns([
      ...contents.filter(([, names]) => names.length > 0).map(([title, names]) => [title, names.join(" ")]),
      [],
      ...DIALECTS.map((other) => [DIALECT_TITLES[other], formatTargets(targets, other)]),
    ]),
  ].join("\n");
}
