import type { ElfLayout } from "./layout.ts";

/** Keyed by the name in wheel tags. `npm` is the value of `cpu` in package.json. */
export const ARCHITECTURES = {
  x86_64: { machine: 62, wordSize: 8, littleEndian: true, npm: "x64" },
  aarch64: { machine: 183, wordSize: 8, littleEndian: true, npm: "arm64" },
  i686: { machine: 3, wordSize: 4, littleEndian: true, npm: "ia32" },
  armv7l: { machine: 40, wordSize: 4, littleEndian: true, npm: "arm" },
  ppc64le: { machine: 21, wordSize: 8, littleEndian: true, npm: "ppc64" },
  ppc64: { machine: 21, wordSize: 8, littleEndian: false, npm: "ppc64" },
  s390x: { machine: 22, wordSize: 8, littleEndian: false, npm: "s390x" },
  riscv64: { machine: 243, wordSize: 8, littleEndian: true, npm: "riscv64" },
  loongarch64: { machine: 258, wordSize: 8, littleEndian: true, npm: "loong64" },
} as const;

export type Architecture = keyof typeof ARCHITECTURES;

export const ARCHITECTURE_NAMES = Object.keys(ARCHITECTURES) as Architecture[];

const ARM_HARD_FLOAT = 0x400;

export function architectureOf({ machine, fields, flags }: ElfLayout): Architecture | undefined {
  const name = ARCHITECTURE_NAMES.find((candidate) => {
    const { machine: number, wordSize, littleEndian } = ARCHITECTURES[candidate];
    return number === machine && wordSize === fields.wordSize && littleEndian === fields.littleEndian;
  });
  return name === "armv7l" && !(flags & ARM_HARD_FLOAT) ? undefined : name;
}
