import { type ByteSource, CorruptBinaryError, sliceSource } from "../byte-source.ts";
import { type ElfLayout, SectionType } from "../elf/layout.ts";
import { FATBIN_MAGIC, readFatbinAt, readFatbins } from "./fatbin.ts";
import type { GpuUnit } from "./gpu-unit.ts";
import { BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC, readBundleAt, readBundles } from "./offload-bundle.ts";

/** The GPU code inside a host library, executable or object file. */
export function readEmbeddedCode({ source, sections }: ElfLayout): GpuUnit[] {
  if (sections.length === 0) return searchForCode(source);
  const contentsOf = (wanted: string) =>
    sections
      .filter(({ name, type }) => name === wanted && type !== SectionType.noBits)
      .map(({ offset, size }) => sliceSource(source, offset, size, `the section ${wanted}`));
  const linked = contentsOf(".nv_fatbin").flatMap(readFatbins);
  // Relocatable code is the device linker's input: once that has run, the driver loads only its output.
  const cuda = linked.length > 0 ? linked : contentsOf("__nv_relfatbin").flatMap(readFatbins);
  return [...cuda, ...contentsOf(".hip_fatbin").flatMap(readBundles)];
}

const SIGNATURES = [
  { magic: FATBIN_MAGIC, alignment: 8, read: readFatbinAt },
  { magic: BUNDLE_MAGIC, alignment: 4096, read: readBundleAt },
  { magic: COMPRESSED_BUNDLE_MAGIC, alignment: 4096, read: readBundleAt },
] as const;
/** A multiple of every alignment, so no signature lies across two windows. */
const WINDOW = 2 ** 22;
const MOST_FALSE_STARTS = 1000;

/** Without section headers, only the signatures show where the code is. */
function searchForCode(source: ByteSource): GpuUnit[] {
  const found: GpuUnit[] = [];
  let falseStarts = 0;
  for (const { magic, alignment, read } of SIGNATURES) {
    let resumeAt = 0;
    for (let base = 0; base < source.size; base += WINDOW) {
      const window = source.read(base, Math.min(WINDOW, source.size - base), "the file");
      for (let at = window.indexOf(magic); at >= 0; at = window.indexOf(magic, at + 1)) {
        if (at % alignment !== 0 || base + at < resumeAt) continue;
        try {
          const { units, length } = read(source, base + at);
          found.push(...units);
          resumeAt = base + at + length;
        } catch (error) {
          // The same bytes also occur by chance, and as constants in the code that parses these formats.
          if (!(error instanceof CorruptBinaryError) || ++falseStarts > MOST_FALSE_STARTS) throw error;
        }
      }
    }
  }
  return found;
}
