import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs a program with no shell, and gives its output. Loading execa would take longer than a small repair. */
export async function runTool(program: string, args: readonly string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { env: { ...process.env, LC_ALL: "C" } });
  return stdout;
}
