import type { Command } from "commander";
import { withJsonErrors } from "../report/json-output.ts";
import { type AuditFlags, addAuditOptions, toAuditOptions } from "./audit-options.ts";

export function registerAudit(program: Command): void {
  const command = program
    .command("audit")
    .alias("show")
    .description("tell where a wheel, npm tarball, folder or binary runs, and what is wrong with it")
    .argument("<files...>")
    .option("--platform <tag>", "a tag that it must earn, such as manylinux_2_28");
  addAuditOptions(command).action((files: string[], flags: AuditFlags) =>
    withJsonErrors(flags.json, async () => {
      const { auditWith } = await import("../audit/audit.ts");
      const { toSettings } = await import("../audit/options.ts");
      const { reportEachFile } = await import("../report/each-file.ts");
      const settings = await toSettings(await toAuditOptions(flags));
      await reportEachFile(files, flags.json ?? false, async (file) => {
        const report = await auditWith(file, settings);
        return { document: report, report };
      });
    }),
  );
}
