import { basename, dirname } from "node:path";
import { execa } from "execa";

/** Archives `folder` under its own name. gzip would leave the bundle too large. */
export async function writeTarXz(folder: string, archive: string): Promise<void> {
  const owner = ["--owner=0", "--group=0", "--numeric-owner"];
  await execa("tar", ["-cJf", archive, ...owner, "-C", dirname(folder), basename(folder)], {
    env: { XZ_OPT: "--threads=0" },
  });
}
