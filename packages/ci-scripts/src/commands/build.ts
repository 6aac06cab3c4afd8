import type { Command } from "commander";
import { addPlanOptions, type PlanFlags, planOptions } from "./plan-options.ts";

export function registerBuild(program: Command): void {
  addPlanOptions(program.command("build"))
    .description("check the targets, install the toolchain and build")
    .option("-v, --verbose", "show each step's output as well as logging it")
    .action(async (flags: PlanFlags & { readonly verbose?: boolean }) => {
      const { buildProject } = await import("../pipeline/build.ts");
      const { skippedLines, terminalProgress } = await import("../pipeline/progress.ts");
      const { interruptibly } = await import("../toolchain/interruption.ts");
      const observer = terminalProgress(flags.verbose ?? false);
      const { plan } = await interruptibly((signal) =>
        buildProject({ ...planOptions(flags), observer, signal }),
      );
      for (const line of skippedLines(plan.skipped)) console.error(line);
    });
}
