import { type Command, Option } from "commander";
import { printJson, withJsonErrors } from "../report/json-output.ts";
import { DIALECTS, type Dialect } from "../targets/dialect.ts";
import type { ResolveTargetsOptions } from "../targets/resolve-targets.ts";

interface TargetsFlags extends ResolveTargetsOptions {
  readonly to?: Dialect;
  readonly json?: boolean;
}

const COMPILER_FLAG =
  /^\s*(-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code|--offload-arch)\b/;

export function registerTargets(program: Command): void {
  program
    .command("targets")
    .description("check a list of GPU targets, and translate it between tools")
    .argument("[list...]", "the targets; by default, those in TORCH_CUDA_ARCH_LIST, CUDAARCHS and the like")
    .addOption(new Option("--dialect <tool>", "whose spelling the list is in").choices(DIALECTS))
    .addOption(new Option("--to <tool>", "print only the list, in this tool's spelling").choices(DIALECTS))
    .option("--cuda <version>", 'the toolkit to check against, or "none" (default: the nvcc at hand)')
    .addOption(new Option("--nvcc <path>", "the nvcc to check against").conflicts("cuda"))
    .option("--json", "print one JSON document")
    // A list in nvcc's spelling looks like options.
    .allowUnknownOption()
    .action(async (words: string[], flags: TargetsFlags, command: Command) => {
      const unknown = words.find((word) => /^--?[a-z]/.test(word) && !COMPILER_FLAG.test(word));
      if (unknown) command.error(`error: unknown option '${unknown}'`);
      await withJsonErrors(flags.json, () =>
        printTargets(words.length > 0 ? words.join(" ") : undefined, flags),
      );
    });
}

async function printTargets(list: string | undefined, flags: TargetsFlags): Promise<void> {
  const { resolveTargets } = await import("../targets/resolve-targets.ts");
  const { formatTargets, formatWarnings } = await import("../targets/format-targets.ts");
  const { targetsText } = await import("../report/targets-text.ts");
  const targets = await resolveTargets(list, flags);
  const warnings = [...targets.warnings, ...(flags.to ? formatWarnings(targets, flags.to) : [])];
  if (flags.json) {
    const spellings = Object.fromEntries(
      DIALECTS.map((dialect) => [dialect, formatTargets(targets, dialect)]),
    );
    printJson({ ...targets, warnings, spellings });
    return;
  }
  for (const warning of warnings) console.error(`warning: ${warning}`);
  console.log(flags.to ? formatTargets(targets, flags.to) : targetsText(targets));
}
