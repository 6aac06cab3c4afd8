import type { Command } from "commander";
import { configOption } from "./plan-options.ts";

export function registerToolchain(program: Command): void {
  const toolchain = program.command("toolchain").description("manage pinned conda-forge environments");

  toolchain
    .command("install")
    .description("install environments into the cache, and print their prefixes")
    .addOption(configOption())
    .argument("<names...>")
    .action(async (names: string[], { config }: { config?: string }) => {
      const { installEnvironments } = await import("../toolchain/project-environments.ts");
      for (const { prefix } of await installEnvironments(names, config)) console.log(prefix);
    });

  toolchain
    .command("pin")
    .description("solve environments afresh, and write the exact builds into their files")
    .addOption(configOption())
    .argument("<names...>")
    .action(async (names: string[], { config }: { config?: string }) => {
      const { pinEnvironments } = await import("../toolchain/project-environments.ts");
      for (const { file, pins } of await pinEnvironments(names, config)) {
        console.log(`Pinned ${pins.length} packages in ${file}`);
      }
    });
}
