import type { Libc, LinuxBinary } from "../binary/elf/linux-binary.ts";

/** A binary in the package, or a library on this machine that one of them needs. */
export interface LinkNode {
  /** Its path in the package, or on this machine. */
  readonly path: string;
  readonly binary: LinuxBinary;
  /** Its own C library or, if it shows none, that of the binaries around it. */
  readonly libc: Libc;
  /** Set only inside the package; see `installPath`. */
  readonly installPath?: string;
  /** What `$ORIGIN` is on this machine, for a file that is on disk. */
  readonly hostDirectory?: string;
  /** How each needed name is met. */
  readonly links: Map<string, Link>;
}

export type Link =
  /** Every system has it, the user's GPU driver brings it, or the maintainer says that users have it. */
  | { readonly kind: "system" | "driver" | "excluded"; readonly node?: undefined }
  /** In the package, where the search path does or does not lead; or found on this machine. */
  | { readonly kind: "packaged" | "unreachable" | "outside"; readonly node: LinkNode }
  /** libpython or libnode; a CUDA or ROCm library that is not to be grafted; or found nowhere. */
  | { readonly kind: "host-runtime" | "gpu-vendor" | "missing"; readonly node?: undefined };

/** Whether a user who has only the package and a plain system would lack the library. */
export function isExternal({ kind }: Link): boolean {
  return !["system", "driver", "excluded", "packaged"].includes(kind);
}
