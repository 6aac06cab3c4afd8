import { constants, inflateSync } from "node:zlib";
import { Decompress } from "fzstd";
import { decompressBlock } from "lz4js";
import { messageOf } from "../../errors.ts";
import { type ByteSource, CorruptBinaryError } from "../byte-source.ts";

export type Compression = "zstd" | "zlib" | "lz4";

/**
 * The start of compressed data: `length` bytes, or fewer if that is all there is. What the audit needs
 * from GPU code is in its headers, so a payload of a gigabyte costs no more than a small one.
 */
export function decompressStart(source: ByteSource, method: Compression, length: number): Buffer {
  // None of the three formats expands its input by more than this.
  const packed = source.read(0, Math.min(source.size, length * 2 + 2 ** 18), "compressed GPU code");
  try {
    return DECODERS[method](packed, length).subarray(0, length);
  } catch (error) {
    throw new CorruptBinaryError(`${method} data in its GPU code cannot be unpacked (${messageOf(error)})`);
  }
}

/**
 * Gives a zstd frame a header whose window just covers its opening `length` bytes and one more block. The
 * decoder moves the whole window after each block, and a frame may declare one of 2 GB.
 */
function withWindowOf(frame: Buffer, length: number): Buffer {
  const descriptor = frame.readUInt8(4);
  const isSingleSegment = (descriptor >> 5) & 1;
  const sizeBytes = descriptor >> 6 ? 1 << (descriptor >> 6) : isSingleSegment;
  const dictionaryBytes = (1 << (descriptor & 3)) >> 1;
  const blocks = frame.subarray(6 - isSingleSegment + dictionaryBytes + sizeBytes);
  const windowLog = Math.ceil(Math.log2(length + ZSTD_BLOCK_SIZE));
  const header = Buffer.from([descriptor & ZSTD_CHECKSUM_FLAG, (windowLog - 10) << 3]);
  return Buffer.concat([frame.subarray(0, 4), header, blocks]);
}

const ZSTD_BLOCK_SIZE = 2 ** 17;
const ZSTD_CHECKSUM_FLAG = 4;
const ENOUGH = Symbol("enough");

const DECODERS: Record<Compression, (packed: Buffer, length: number) => Buffer> = {
  zstd(packed, length) {
    const blocks: Uint8Array[] = [];
    let total = 0;
    const stream = new Decompress((block) => {
      blocks.push(block);
      total += block.length;
      // The decoder has no other way to be stopped.
      if (total >= length) throw ENOUGH;
      if (blocks.length > 64 + length / 2 ** 12) throw new Error("its blocks are implausibly small");
    });
    try {
      stream.push(withWindowOf(packed, length));
    } catch (error) {
      if (error !== ENOUGH) throw error;
    }
    return Buffer.concat(blocks);
  },

  zlib(packed, length) {
    // Deflate expands at most 1032 times, so a bounded input is a bounded output.
    return inflateSync(packed.subarray(0, length + 1024), { finishFlush: constants.Z_SYNC_FLUSH });
  },

  lz4(packed, length) {
    const unpacked = Buffer.alloc(length);
    return unpacked.subarray(0, decompressBlock(packed, unpacked, 0, packed.length, 0));
  },
};
