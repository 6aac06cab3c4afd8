import type { ArchitectureSuffix } from "../../targets/nvidia-architecture.ts";
import type { ElfLayout } from "../elf/layout.ts";
import type { GpuImage } from "./gpu-unit.ts";

export const CUDA_MACHINE = 190;

/** ABI version 7 marks the `a` suffix with this flag. Version 8 tells only through the tool note. */
const ARCHITECTURE_SPECIFIC = 0x800;

export function readCubin(layout: ElfLayout): GpuImage {
  const { abiVersion, flags, version } = layout;
  if (abiVersion < 8) {
    // e_version holds the toolkit: 129 is 12.9.
    const cudaFloor = version >= 100 && version < 200 ? floorOfMajor(Math.floor(version / 10)) : undefined;
    return {
      kind: "machineCode",
      capability: flags & 0xff,
      suffix: flags & ARCHITECTURE_SPECIFIC ? "a" : "",
      cudaFloor,
    };
  }
  const note = toolNote(layout);
  const major = /release (\d+)\./.exec(note)?.[1];
  return {
    kind: "machineCode",
    capability: (flags >> 8) & 0xff,
    suffix: (/-arch sm_\d+([af])\b/.exec(note)?.[1] ?? "") as ArchitectureSuffix,
    cudaFloor: major === undefined ? undefined : floorOfMajor(Number(major)),
  };
}

/** False for the empty cubin of a link stub, or of a source file without kernels or device variables. */
export function cubinHasCode({ sections }: ElfLayout): boolean {
  return sections.some(({ name }) => /^\.(text\.|nv\.global|nv\.constant3)/.test(name));
}

/** Machine code runs on every driver of its toolkit's major version. */
function floorOfMajor(major: number): string {
  return `${major}.0`;
}

function toolNote({ source, sections }: ElfLayout): string {
  const note = sections.find(({ name }) => name === ".note.nv.tkinfo");
  return note ? source.read(note.offset, Math.min(note.size, 4096), "the tool note").toString("latin1") : "";
}
