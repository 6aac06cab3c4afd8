import { DEFAULT_MAX_UNPACKED } from "../archive/limits.ts";
import { parseByteSize } from "../byte-size.ts";
import { InputError } from "../errors.ts";
import { type Card, parseCards } from "../policy/cards.ts";
import { type LinuxTag, parsePlatformOption } from "../policy/platform-tag.ts";
import type { TargetSet } from "../targets/target-set.ts";
import { FINDING_CODES, type FindingCode } from "./finding.ts";

export interface AuditOptions {
  /** A tag that the file must earn, besides those in its name: `manylinux_2_28`, with or without an architecture. */
  readonly platform?: string;
  /** Cards that it must run on: `8.6,9.0,gfx942`. */
  readonly gpu?: string;
  /** Targets that every translation unit must hold: a list in any dialect, or a parsed one. */
  readonly targets?: string | TargetSet;
  /** Patterns for the files or targets of deliberately specialised translation units. */
  readonly allowPartial?: readonly string[];
  /** Patterns for the libraries that users get elsewhere. */
  readonly exclude?: readonly string[];
  /** Directories in which to look for outside libraries, before those of `LD_LIBRARY_PATH`. */
  readonly libraryPath?: readonly string[];
  /** Treat CUDA and ROCm libraries like any other outside library. Drivers never are. */
  readonly graftGpuLibraries?: boolean;
  /** The size budget, in bytes or as `50MB`. */
  readonly maxSize?: number | string;
  /** Refuse an archive that unpacks to more. The default is 16 GB. */
  readonly maxUnpacked?: number | string;
  /** Problems to report as warnings. */
  readonly ignore?: readonly FindingCode[];
}

/** The options, parsed. */
export interface Settings {
  readonly tags: readonly LinuxTag[];
  readonly cards: readonly Card[];
  readonly targets?: TargetSet;
  readonly allowPartial: readonly string[];
  readonly exclude: readonly string[];
  readonly libraryPath: readonly string[];
  readonly graftGpuLibraries: boolean;
  readonly maxSize?: number;
  readonly maxUnpacked: number;
  readonly ignore: readonly FindingCode[];
}

/** Finds a mistake in the options before any file is read. */
export async function toSettings(options: AuditOptions): Promise<Settings> {
  const { platform, gpu, targets, maxSize, maxUnpacked = DEFAULT_MAX_UNPACKED, ignore = [] } = options;
  const unknown = ignore.find((code) => !FINDING_CODES.includes(code));
  if (unknown !== undefined) {
    throw new InputError(
      `${JSON.stringify(unknown)} is not a problem code. They are: ${FINDING_CODES.join(", ")}.`,
    );
  }
  return {
    tags: platform === undefined ? [] : parsePlatformOption(platform),
    cards: gpu === undefined ? [] : parseCards(gpu),
    targets: typeof targets === "string" ? await parseList(targets) : targets,
    allowPartial: options.allowPartial ?? [],
    exclude: options.exclude ?? [],
    libraryPath: options.libraryPath ?? [],
    graftGpuLibraries: options.graftGpuLibraries ?? false,
    maxSize: maxSize === undefined ? undefined : parseByteSize(maxSize),
    maxUnpacked: parseByteSize(maxUnpacked),
    ignore,
  };
}

async function parseList(list: string): Promise<TargetSet> {
  return (await import("../targets/parse-targets.ts")).parseTargets(list);
}
