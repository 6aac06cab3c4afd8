import { FATBIN_MAGIC } from "./gpu/fatbin.ts";
import { BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC } from "./gpu/offload-bundle.ts";

/** A binary that the audit has no rules for. `os` is npm's name for the system that loads it. */
export interface UnjudgedFormat {
  readonly format: string;
  readonly os?: string;
}

export type Format = "elf" | "fatbin" | "bundle" | "ptx" | UnjudgedFormat;

/** How much of a file `identify` wants to see. */
export const HEAD_SIZE = 4096;

/** Tells a binary's format by its opening bytes. Other files give undefined. */
export function identify(name: string, head: Buffer): Format | undefined {
  const startsWith = (magic: Buffer) => head.subarray(0, magic.length).equals(magic);
  if (startsWith(ELF_MAGIC)) return "elf";
  if (startsWith(FATBIN_MAGIC)) return "fatbin";
  if (startsWith(BUNDLE_MAGIC) || (startsWith(COMPRESSED_BUNDLE_MAGIC) && head[5] === 0)) return "bundle";
  if (/\.ptx$/i.test(name)) return "ptx";
  if (isMachO(head)) return { format: "Mach-O", os: "darwin" };
  if (isPortableExecutable(head)) return { format: "Windows PE", os: "win32" };
  return OTHER_FORMATS.find(({ magic }) => startsWith(magic))?.found;
}

/** Whether a file's name promises a library that can be loaded. */
export function isLibraryName(name: string): boolean {
  return /\.(node|so(\.\d+)*)$/.test(name);
}

const ELF_MAGIC = Buffer.from("\x7fELF", "latin1");

const OTHER_FORMATS = Object.entries({
  "!<arch>\n": "static library",
  "!<thin>\n": "static library",
  "\0asm": "WebAssembly",
  "BC\xc0\xde": "LLVM bitcode",
  "\x03\x02\x23\x07": "SPIR-V",
  "\x10\xff\x10\xad": "LLVM offload binary",
  MTLB: "Metal library",
}).map(([magic, format]) => ({ magic: Buffer.from(magic, "latin1"), found: { format } }));

function isMachO(head: Buffer): boolean {
  if (head.length < 8) return false;
  const magic = head.readUInt32BE(0);
  // Java classes share the universal binary's magic, with a version of 45 or more where it has a count.
  if (magic === 0xcafebabe || magic === 0xcafebabf) return head.readUInt32BE(4) < 45;
  return [0xfeedface, 0xfeedfacf, 0xcefaedfe, 0xcffaedfe].includes(magic);
}

function isPortableExecutable(head: Buffer): boolean {
  if (head.length < 64 || head.toString("latin1", 0, 2) !== "MZ") return false;
  const signatureAt = head.readUInt32LE(60);
  return head.toString("latin1", signatureAt, signatureAt + 4) === "PE\0\0";
}
