import { delimiter } from "node:path";
import { type Command, Option } from "commander";
import type { AuditOptions } from "../audit/options.ts";
import { DIALECTS, type Dialect } from "../targets/dialect.ts";

export interface AuditFlags extends AuditOptions {
  readonly targets?: string;
  readonly dialect?: Dialect;
  readonly disableIsaExtCheck?: boolean;
  readonly json?: boolean;
}

/** The options that `audit` and `repair` share. */
export function addAuditOptions(command: Command): Command {
  const repeated =
    (split: (value: string) => string[]) =>
    (value: string, earlier: string[] = []) => [...earlier, ...split(value)];
  const each = repeated((value) => [value]);
  return command
    .option("--exclude <pattern>", "a library that users get elsewhere (repeatable)", each)
    .option("--graft-gpu-libraries", "treat CUDA and ROCm libraries like other outside libraries")
    .option(
      "--library-path <dirs>",
      "where to look for outside libraries (repeatable)",
      repeated((value) => value.split(delimiter)),
    )
    .option("--gpu <cards>", "cards that it must run on, such as 8.6,9.0,gfx942")
    .option("--targets <list>", "targets that every translation unit must hold")
    .addOption(new Option("--dialect <tool>", "whose spelling --targets is in").choices(DIALECTS))
    .option("--allow-partial <pattern>", "a file or target that is specialised on purpose (repeatable)", each)
    .option("--max-size <size>", "the size budget, such as 50MB")
    .option("--max-unpacked <size>", "refuse an archive that unpacks to more (default: 16GB)")
    .option(
      "--ignore <codes>",
      "problems to report as warnings (repeatable)",
      repeated((value) => value.split(/\s*,\s*/)),
    )
    .option("--disable-isa-ext-check", "auditwheel's name for --ignore cpu-level-too-new")
    .option("--json", "print one JSON document");
}

export async function toAuditOptions(flags: AuditFlags): Promise<AuditOptions> {
  const { targets, dialect, disableIsaExtCheck, ignore = [] } = flags;
  return {
    ...flags,
    targets:
      targets === undefined
        ? undefined
        : (await import("../targets/parse-targets.ts")).parseTargets(targets, { dialect }),
    ignore: disableIsaExtCheck ? [...ignore, "cpu-level-too-new"] : ignore,
  };
}
