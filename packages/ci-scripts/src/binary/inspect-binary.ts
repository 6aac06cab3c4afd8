import type { ByteSource } from "./byte-source.ts";
import { architectureOf } from "./elf/architecture.ts";
import { type ElfLayout, FileType, readLayout, SectionType } from "./elf/layout.ts";
import { type LinuxBinary, readLinuxBinary } from "./elf/linux-binary.ts";
import { type Note, readNotes } from "./elf/notes.ts";
import { AMDGPU_MACHINE, readAmdCodeObject } from "./gpu/amd-code-object.ts";
import { CUDA_MACHINE, readCubin } from "./gpu/cubin.ts";
import { readEmbeddedCode } from "./gpu/embedded-code.ts";
import { readFatbins } from "./gpu/fatbin.ts";
import type { GpuImage, GpuUnit } from "./gpu/gpu-unit.ts";
import { readBundles } from "./gpu/offload-bundle.ts";
import { readPtx } from "./gpu/ptx.ts";
import { type Format, HEAD_SIZE, type UnjudgedFormat } from "./identify.ts";

/** What a binary holds. A file of GPU code alone has neither `linux` nor `unjudged`. */
export interface BinaryFacts {
  readonly linux?: LinuxBinary;
  readonly unjudged?: UnjudgedFormat;
  readonly gpuUnits: readonly GpuUnit[];
}

/** Throws `CorruptBinaryError`, and nothing else, whatever the bytes are. */
export function inspectBinary(source: ByteSource, format: Format): BinaryFacts {
  switch (format) {
    case "elf":
      return inspectElf(readLayout(source));
    case "fatbin":
      return { gpuUnits: readFatbins(source) };
    case "bundle":
      return { gpuUnits: readBundles(source) };
    case "ptx": {
      const image = readPtx(source.read(0, Math.min(source.size, 4 * HEAD_SIZE), "PTX").toString("latin1"));
      return image ? bare(image) : { unjudged: { format: "PTX without a .target line" }, gpuUnits: [] };
    }
    default:
      return { unjudged: format, gpuUnits: [] };
  }
}

function inspectElf(layout: ElfLayout): BinaryFacts {
  if (layout.machine === CUDA_MACHINE) return bare(readCubin(layout));
  if (layout.machine === AMDGPU_MACHINE) return { gpuUnits: [readAmdCodeObject(layout)] };
  const gpuUnits = readEmbeddedCode(layout);
  const notes = readNotes(layout);
  const architecture = architectureOf(layout);
  const unjudged = notForLinuxLoader(layout, notes);
  if (unjudged || !architecture) {
    return { unjudged: unjudged ?? { format: `ELF for machine ${layout.machine}`, os: "linux" }, gpuUnits };
  }
  return { linux: readLinuxBinary(layout, architecture, notes), gpuUnits };
}

const SYSTEM_BY_ABI: Readonly<Record<number, string>> = {
  2: "netbsd",
  6: "sunos",
  9: "freebsd",
  12: "openbsd",
};
const SYSTEM_BY_NOTE = new Map([
  ["Android", "android"],
  ["FreeBSD", "freebsd"],
  ["NetBSD", "netbsd"],
  ["OpenBSD", "openbsd"],
  ["OHOS", "openharmony"],
]);

function notForLinuxLoader(
  { osAbi, type, sections }: ElfLayout,
  notes: readonly Note[],
): UnjudgedFormat | undefined {
  if (type === FileType.relocatable) return { format: "ELF object file" };
  if (type !== FileType.shared && type !== FileType.executable) return { format: `ELF file of type ${type}` };
  if (sections.some((section) => section.name === ".text" && section.type === SectionType.noBits)) {
    return { format: "ELF debug information" };
  }
  const os = SYSTEM_BY_ABI[osAbi] ?? notes.flatMap(({ owner }) => SYSTEM_BY_NOTE.get(owner) ?? [])[0];
  return os ? { format: `ELF for ${os}`, os } : undefined;
}

function bare(image: GpuImage): BinaryFacts {
  return { gpuUnits: [{ images: [image], unjudged: [] }] };
}
