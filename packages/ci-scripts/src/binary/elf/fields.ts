import { CorruptBinaryError } from "../byte-source.ts";

type Read = (buffer: Buffer, offset: number) => number;

/** Reads integers in one ELF file's byte order. A word is as wide as its addresses. */
export interface FieldReader {
  readonly wordSize: 4 | 8;
  readonly littleEndian: boolean;
  readonly u16: Read;
  readonly u32: Read;
  readonly word: Read;
}

export function fieldReader(is64Bit: boolean, littleEndian: boolean): FieldReader {
  const u16: Read = (buffer, offset) =>
    littleEndian ? buffer.readUInt16LE(offset) : buffer.readUInt16BE(offset);
  const u32: Read = (buffer, offset) =>
    littleEndian ? buffer.readUInt32LE(offset) : buffer.readUInt32BE(offset);
  const [low, high] = littleEndian ? [0, 4] : [4, 0];
  const u64: Read = (buffer, offset) => u32(buffer, offset + low) + u32(buffer, offset + high) * 2 ** 32;
  return { wordSize: is64Bit ? 8 : 4, littleEndian, u16, u32, word: is64Bit ? u64 : u32 };
}

/** A string of a string table, cut at `longest` bytes so that a table without terminators costs little. */
export function stringAt(table: Buffer, offset: number, longest: number): string {
  if (offset >= table.length)
    throw new CorruptBinaryError(`a name lies outside its string table, at ${offset}`);
  const window = table.subarray(offset, offset + longest);
  const end = window.indexOf(0);
  return window.toString("utf8", 0, end < 0 ? window.length : end);
}
