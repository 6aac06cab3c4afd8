import { ARCHITECTURE_NAMES, type Architecture } from "../binary/elf/architecture.ts";
import type { Libc, LinuxBinary } from "../binary/elf/linux-binary.ts";
import { InputError } from "../errors.ts";

export interface LinuxTag {
  /** Null for a plain `linux` tag, which promises only the architecture. */
  readonly libc: Libc | null;
  /** The `x` of manylinux_2_x or musllinux_1_x. Infinity for a plain `linux` tag. */
  readonly minor: number;
  /** Left out, the tag stands for whichever architecture the binaries have. */
  readonly architecture?: Architecture;
}

const LEGACY_NAMES: ReadonlyMap<string, number> = new Map([
  ["manylinux1", 5],
  ["manylinux2010", 12],
  ["manylinux2014", 17],
]);

/** Gives undefined for the tags of other systems, and for `any`. */
export function parseLinuxTag(text: string): LinuxTag | undefined {
  const name = text.trim().toLowerCase().replaceAll("-", "_");
  const architecture = ARCHITECTURE_NAMES.find((candidate) => name.endsWith(`_${candidate}`));
  const policy = architecture ? name.slice(0, -architecture.length - 1) : name;
  if (policy === "linux") return { libc: null, minor: Infinity, architecture };
  const glibcMinor = LEGACY_NAMES.get(policy) ?? /^manylinux_2_(\d{1,3})$/.exec(policy)?.[1];
  if (glibcMinor !== undefined) return { libc: "glibc", minor: Number(glibcMinor), architecture };
  const muslMinor = /^musllinux_1_(\d)$/.exec(policy)?.[1];
  return muslMinor === undefined ? undefined : { libc: "musl", minor: Number(muslMinor), architecture };
}

/** Reads `--platform`: one tag, or several joined by dots as in a wheel's name. */
export function parsePlatformOption(text: string): LinuxTag[] {
  return text.split(".").map((name) => {
    const tag = parseLinuxTag(name);
    if (tag) return tag;
    throw new InputError(
      `${JSON.stringify(text)} is not a Linux platform tag. Write it like manylinux_2_28, ` +
        "manylinux_2_28_x86_64 or musllinux_1_2_aarch64.",
    );
  });
}

/** Whether a binary is for a tag's architecture and C library. One without a C library suits both. */
export function fits(
  tag: LinuxTag,
  { architecture, libc }: Pick<LinuxBinary, "architecture" | "libc">,
): boolean {
  return (tag.architecture ?? architecture) === architecture && (!tag.libc || !libc || tag.libc === libc);
}

/** The tag that promises the oldest systems. */
export function strictest(tags: readonly LinuxTag[]): LinuxTag | undefined {
  return tags.toSorted((a, b) => a.minor - b.minor)[0];
}

/** `manylinux_2_28` */
export function policyName({ libc, minor }: LinuxTag): string {
  if (libc === null || minor === Infinity) return "linux";
  return libc === "glibc" ? `manylinux_2_${minor}` : `musllinux_1_${minor}`;
}

/** `manylinux_2_28_x86_64` */
export function tagName(tag: LinuxTag): string {
  return tag.architecture ? `${policyName(tag)}_${tag.architecture}` : policyName(tag);
}

/** The tag's name, and the older name by which pip before 20.3 knows it. */
export function tagNameWithAlias(tag: LinuxTag): string[] {
  const aliases = [...LEGACY_NAMES].filter(([, minor]) => tag.libc === "glibc" && minor === tag.minor);
  return [tagName(tag), ...aliases.map(([alias]) => `${alias}_${tag.architecture}`)];
}
