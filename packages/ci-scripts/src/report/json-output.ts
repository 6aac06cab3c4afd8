import { TenspoolCiError } from "../errors.ts";
import { printable } from "../printable.ts";

export function printJson(document: unknown): void {
  // The escapes leave the value as it is, and keep a name from steering a terminal or GitHub's runner.
  console.log(JSON.stringify(document, null, 2).split("\n").map(printable).join("\n"));
}

/** Runs a command's work. Under `--json` a failure still leaves one document on standard output. */
export async function withJsonErrors(json: boolean | undefined, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (json && error instanceof TenspoolCiError) {
      const { name: _name, exitCode: _exitCode, ...details } = error;
      printJson({ error: error.message, ...details });
    }
    throw error;
  }
}
