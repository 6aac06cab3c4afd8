import type { Architecture } from "../binary/elf/architecture.ts";
import type { Libc } from "../binary/elf/linux-binary.ts";
import type { Link } from "../linking/link-node.ts";
import type { PackageKind } from "../package/contents.ts";
import type { TargetSet } from "../targets/target-set.ts";
import type { Finding } from "./finding.ts";

/** What `audit` returns and `audit --json` prints. */
export interface AuditReport {
  readonly file: string;
  readonly kind: PackageKind;
  readonly size: number;
  readonly unpackedSize: number;
  /**
   * The most portable tag that the file earns as it is. Binaries for several platforms give several tags,
   * joined by dots. It is `any` without binaries, and null if there are only binaries for other systems.
   */
  readonly platform: string | null;
  /** The same after `repair`. Null if a library that it would need is not on this machine. */
  readonly afterRepair: string | null;
  /** The tags in a wheel's name, and those that were asked for. */
  readonly claimed: readonly string[];
  /** What keeps `afterRepair` from being more portable. */
  readonly limitedBy: readonly Limit[];
  /** The needed libraries that neither the package nor a plain system provides. */
  readonly external: readonly string[];
  /** Those of them that `repair` would need, and that are not on this machine either. */
  readonly unresolved: readonly string[];
  /** Every needed library that the loader does not find in the package. */
  readonly libraries: readonly NeededLibrary[];
  readonly binaries: readonly {
    readonly file: string;
    readonly architecture: Architecture;
    readonly libc: Libc | null;
  }[];
  /** Binaries of a format that the audit has no rules for. */
  readonly unjudged: readonly { readonly file: string; readonly format: string }[];
  readonly gpu: GpuReport;
  readonly problems: readonly Finding[];
  readonly warnings: readonly Finding[];
}

export interface Limit {
  readonly file: string;
  readonly library: string | null;
  readonly symbol: string | null;
  readonly version: string | null;
  /** The most portable tag that this alone allows. */
  readonly tag: string;
}

export interface NeededLibrary {
  readonly name: string;
  readonly status: Exclude<Link["kind"], "packaged">;
  /** Where it was found. */
  readonly path: string | null;
  readonly neededBy: readonly string[];
}

/** The three lists name what every translation unit has. */
export interface GpuReport extends TargetSet {
  /** What only some units have. */
  readonly partial: readonly string[];
  readonly units: number;
  readonly cards: readonly CardVerdict[];
}

export interface CardVerdict {
  /** `8.6` or `gfx942` */
  readonly target: string;
  readonly name: string;
  readonly runs: "native" | "ptx" | "no";
  /** The oldest NVIDIA driver for Linux that will do. */
  readonly driver: string | null;
}
