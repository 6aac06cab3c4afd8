import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { constants, crc32, deflateRaw } from "node:zlib";

/** The checksum and length of all that has gone in. */
export interface Tally {
  crc32: number;
  size: number;
}

/** On large libraries, level 6 takes about 40% longer to save about 1%. */
export const DEFAULT_LEVEL = 5;

/** Fixed, so that the output does not depend on how the input was chunked or on the number of cores. */
const BLOCK_SIZE = 2 ** 20;
const WINDOW_SIZE = 2 ** 15;
const EMPTY_FINAL_BLOCK = Buffer.from([3, 0]);

/**
 * One raw deflate stream, made on all cores. Blocks are compressed apart, each primed with the end of the
 * one before and flushed to a byte boundary, so their outputs simply join.
 */
export async function* deflateInParallel(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  level: number,
  tally: Tally,
): AsyncGenerator<Buffer> {
  const running: Promise<Buffer>[] = [];
  let dictionary: Buffer | undefined;
  for await (const block of inBlocks(chunks)) {
    tally.crc32 = crc32(block, tally.crc32);
    tally.size += block.length;
    const options = {
      level,
      memLevel: constants.Z_MAX_MEMLEVEL,
      dictionary,
      finishFlush: constants.Z_SYNC_FLUSH,
      chunkSize: block.length + 1024,
    };
    running.push(promisify(deflateRaw)(block, options));
    dictionary = block.subarray(-WINDOW_SIZE);
    if (running.length > 2 * availableParallelism()) yield await (running.shift() as Promise<Buffer>);
  }
  for (const block of running) yield await block;
  yield EMPTY_FINAL_BLOCK;
}

async function* inBlocks(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let heldSize = 0;
  for await (let chunk of chunks) {
    while (heldSize + chunk.length >= BLOCK_SIZE) {
      const part = chunk.subarray(0, BLOCK_SIZE - heldSize);
      yield heldSize === 0 ? part : Buffer.concat([...held, part]);
      chunk = chunk.subarray(part.length);
      [held, heldSize] = [[], 0];
    }
    held.push(chunk);
    heldSize += chunk.length;
  }
  if (heldSize > 0) yield Buffer.concat(held);
}
