import type { Finding } from "../audit/finding.ts";
import { CheckError } from "../errors.ts";
import { printable } from "../printable.ts";

/** A repair cannot give a sound package, and wrote nothing. */
export class RepairError extends CheckError {
  override readonly name: string = "RepairError";
  readonly problems: readonly Finding[];

  constructor(summary: string, problems: readonly Finding[] = []) {
    const lines = [summary, ...problems.map(({ code, message }) => `  problem ${code}: ${message}`)];
    super(lines.map(printable).join("\n"));
    this.problems = problems.map(({ code, file, message }) => ({ code, file, message }));
  }
}
