import type { Libc, LinuxBinary } from "../binary/elf/linux-binary.ts";
import { isSystemLibrary } from "./library-kinds.ts";
import { POLICY, policiesOf, policyAllowing } from "./policy-table.ts";

/** Something that a binary asks of the system, and that older systems lack. */
export interface Requirement {
  readonly kind: "version" | "banned-symbol" | "library" | "cpu-level";
  readonly library?: string;
  /** `GLIBC_2.34`, or for a CPU level `x86-64-v3`. */
  readonly version?: string;
  readonly symbols: readonly string[];
  /** The minor version of the oldest defined policy that meets it, or Infinity. */
  readonly policy: number;
  /** The oldest tag that may be claimed. GLIBC_2.29 fits manylinux_2_29, though the next policy is 2_31. */
  readonly floor: number;
}

/** musl has no symbol versions, so nothing older can be shown to work. */
export const ASSUMED_MUSL_MINOR = 2;

export function requirementsOf(binary: LinuxBinary, libc: Libc): Requirement[] {
  const { cpuLevel } = binary;
  return [
    ...(libc === "glibc" ? [...versionRequirements(binary), ...libraryRequirements(binary)] : []),
    ...bannedSymbols(binary, libc),
    ...(cpuLevel > 1
      ? [from(Infinity, { kind: "cpu-level", version: `x86-64-v${cpuLevel}`, symbols: [] })]
      : []),
  ];
}

/** Subtraction would give NaN for two infinite floors. */
export function byFloorDescending(a: Requirement, b: Requirement): number {
  return Number(b.floor > a.floor) - Number(b.floor < a.floor);
}

function versionRequirements({ versionNeeds, architecture }: LinuxBinary): Requirement[] {
  const policies = policiesOf(architecture);
  // Other libraries bring their own versions with them.
  const ofSystem = versionNeeds.filter(
    ({ library, version }) =>
      isSystemLibrary(library, "glibc") && /^(GLIBC|GLIBCXX|CXXABI|GCC|ZLIB|LIBATOMIC)_/.test(version),
  );
  return ofSystem.map(({ library, version, symbols }) => {
    const listed = policyAllowing(version, architecture);
    const glibcMinor = Number(/^GLIBC_2\.(\d{1,3})(\.\d+)?$/.exec(version)?.[1] ?? Infinity);
    // PEP 600 defines a tag for every glibc release, so the table's age never costs a tag.
    const policy =
      listed === Infinity ? (policies.find((minor) => minor >= glibcMinor) ?? glibcMinor) : listed;
    // Messages show only a few, and short names are the ones that people recognise.
    const byLength = symbols.toSorted((a, b) => a.length - b.length);
    return {
      kind: "version",
      library,
      version,
      symbols: byLength,
      policy,
      floor: Math.min(policy, glibcMinor),
    };
  });
}

function libraryRequirements({ needed }: LinuxBinary): Requirement[] {
  return Object.entries(POLICY.libraries)
    .filter(([library]) => needed.includes(library))
    .map(([library, policy]) => from(policy, { kind: "library", library, symbols: [] }));
}

function bannedSymbols({ needed, requiredSymbols }: LinuxBinary, libc: Libc): Requirement[] {
  const bans =
    libc === "glibc"
      ? Object.entries(POLICY.bannedUntil).flatMap(([library, symbols]) =>
          Object.entries(symbols).map(([symbol, until]) => ({ library, symbol, until })),
        )
      : Object.entries(POLICY.bannedOnMusl).flatMap(([library, symbols]) =>
          symbols.map((symbol) => ({ library, symbol, until: null })),
        );
  return bans
    .filter(({ library, symbol }) => requiredSymbols.has(symbol) && needed.includes(library))
    .map(({ library, symbol, until }) =>
      from(until ?? Infinity, { kind: "banned-symbol", library, symbols: [symbol] }),
    );
}

function from(policy: number, what: Omit<Requirement, "policy" | "floor">): Requirement {
  return { ...what, policy, floor: policy };
}
