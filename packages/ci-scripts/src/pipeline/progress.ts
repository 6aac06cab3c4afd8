import type { SkippedPart } from "./plan.ts";
import type { Observer } from "./step-runner.ts";

const NAME_WIDTH = 12;

/** Shows each step on one line of standard error: its name at once, and its result when it ends. */
export function terminalProgress(verbose: boolean): Observer {
  const print = (text: string): void => void process.stderr.write(text);
  return {
    note: (text) => print(`note: ${text}\n`),
    stepStarted: (name) => print(verbose ? `--- ${name}\n` : name.padEnd(NAME_WIDTH)),
    output: verbose ? print : undefined,
    stepEnded: ({ name, status, seconds, summary = "" }) => {
      const line = ` ${status.padEnd(7)} ${seconds.toFixed(1).padStart(6)} s  ${summary}`;
      print(`${verbose ? name.padEnd(NAME_WIDTH) : ""}${line.trimEnd()}\n`);
    },
  };
}

export function skippedLines(skipped: readonly SkippedPart[]): string[] {
  return skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}.`);
}
