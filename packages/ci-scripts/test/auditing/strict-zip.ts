import { fileURLToPath } from "node:url";
import { execaSync } from "execa";
import { programs } from "./programs.ts";

/** The number of members in a zip file. It throws unless the file reads the same from its start as from its end. */
export function strictZipMembers(file: string): number {
  const checker = fileURLToPath(new URL("strict-zip.py", import.meta.url));
  return Number(execaSync(programs.python, ["-IS", checker, file]).stdout);
}
