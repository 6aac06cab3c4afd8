import type { ArchiveEntry } from "../archive/entry.ts";
import type { SbomSubject } from "../package/sbom.ts";
import type { LinuxTag } from "../policy/platform-tag.ts";
import type { Patcher } from "./patcher.ts";
import type { Edit, Folders } from "./plan.ts";

/** All that goes into a repaired archive. */
export interface Rewrite {
  readonly output: string;
  readonly scratch: string;
  /** Undefined keeps the package's own. */
  readonly tags?: readonly LinuxTag[];
  readonly patcher: Patcher;
  /** By their path in the input, the members that change. */
  readonly edits: ReadonlyMap<string, Edit>;
  /** The patched copies of outside libraries. */
  readonly grafts: readonly ArchiveEntry[];
  readonly sbom: string;
  readonly time: Date;
  /** Undefined lets a wheel's untouched members keep the compression they have. */
  readonly compressionLevel?: number;
  readonly maxUnpacked: number;
}

/** What differs between repairing a wheel and repairing an npm tarball. */
export interface PackageFormat {
  readonly subject: SbomSubject;
  folders(librarySuffix: string): Folders;
  fileName(tags: readonly LinuxTag[] | undefined): string;
  write(rewrite: Rewrite): Promise<void>;
}
