import { AMD_PROCESSORS } from "../../targets/amd-processors.ts";
import type { FeatureMode } from "../../targets/amd-target.ts";
import type { ElfLayout } from "../elf/layout.ts";
import type { GpuUnit } from "./gpu-unit.ts";

export const AMDGPU_MACHINE = 224;

/** Indexed by a feature's two bits: unsupported, any, off, on. */
const MODES: readonly (FeatureMode | undefined)[] = [undefined, undefined, "-", "+"];
/** The ELF ABI version of code object version 4, from which features take two bits. */
const TWO_BIT_FEATURES = 2;

export function readAmdCodeObject({ flags, abiVersion }: ElfLayout): GpuUnit {
  const processor = AMD_PROCESSORS.find(({ machine }) => machine === (flags & 0xff));
  if (!processor) return { images: [], unjudged: [`AMD processor number ${flags & 0xff}`] };
  const oneBit = (feature: "xnack" | "sramecc", bit: number) =>
    processor.features.includes(feature) ? (flags & bit ? "+" : "-") : undefined;
  const features =
    abiVersion >= TWO_BIT_FEATURES
      ? { xnack: MODES[(flags >> 8) & 3], sramecc: MODES[(flags >> 10) & 3] }
      : ({ xnack: oneBit("xnack", 0x100), sramecc: oneBit("sramecc", 0x200) } as const);
  return { images: [{ processor: processor.name, ...features }], unjudged: [] };
}
