import { execaSync } from "execa";
import { auditwheelVariables, programs } from "./programs.ts";

export function auditwheel(args: string[], env: Record<string, string> = {}): string {
  return execaSync(programs.auditwheel, args, { env: { ...auditwheelVariables, ...env } }).stdout;
}

/** The tag that auditwheel says a wheel earns as it is. */
export function auditwheelTag(wheel: string, env: Record<string, string> = {}): string | undefined {
  return /following platform tag: "(\w+)"/.exec(auditwheel(["show", wheel], env).replace(/\s+/g, " "))?.[1];
}
