import type { AuditReport } from "../audit/report.ts";
import { ExitCode, TenspoolCiError } from "../errors.ts";
import { auditText } from "./audit-text.ts";
import { reportFailureToGitHub, reportToGitHub } from "./github-actions.ts";
import { printJson } from "./json-output.ts";

export interface FileResult {
  /** What `--json` prints. */
  readonly document: object;
  readonly report: AuditReport;
  /** Lines for people, to follow the report. */
  readonly notes?: readonly string[];
}

/** Does a command's work on each file and reports it. One bad file does not stop the rest, and the worst sets the exit code. */
export async function reportEachFile(
  files: readonly string[],
  json: boolean,
  work: (file: string) => Promise<FileResult>,
): Promise<void> {
  const annotations = json ? process.stderr : process.stdout;
  const documents: object[] = [];
  let exitCode: number = ExitCode.ok;
  for (const file of files) {
    if (!json && documents.length > 0) console.log();
    try {
      const { document, report, notes = [] } = await work(file);
      documents.push(document);
      if (!json) console.log([auditText(report), ...notes].join("\n"));
      reportToGitHub(report, annotations);
      if (report.problems.length > 0) exitCode = Math.max(exitCode, ExitCode.failed);
    } catch (error) {
      if (!(error instanceof TenspoolCiError)) throw error;
      documents.push({
        file,
        error: error.message,
        problems: "problems" in error ? error.problems : undefined,
      });
      console.error(`error: ${error.message}`);
      reportFailureToGitHub(file, error.message, annotations);
      exitCode = Math.max(exitCode, error.exitCode);
    }
  }
  if (json) printJson(documents.length === 1 ? documents[0] : { files: documents });
  process.exitCode = exitCode;
}
