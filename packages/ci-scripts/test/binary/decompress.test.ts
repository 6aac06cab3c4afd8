import { readFileSync } from "node:fs";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { bufferSource, CorruptBinaryError } from "../../src/binary/byte-source.ts";
import { decompressStart } from "../../src/binary/gpu/decompress.ts";
import { clangPrefix } from "../auditing/programs.ts";
import { write } from "../auditing/workshop.ts";

const sample = readFileSync(process.execPath).subarray(0, 3_000_000);

test.each([
  [100, "-3"],
  [1000, "--no-check"],
  [70_000, "-19"],
  [sample.length, "--long=30"],
  [sample.length, "--no-content-size"],
])("the start of %i bytes from zstd %s is unpacked", (size, flag) => {
  const data = sample.subarray(0, size);
  const { stdout } = execaSync(`${clangPrefix}/bin/zstd`, [flag, "--stdout", write("data", data)], {
    encoding: "buffer",
    stripFinalNewline: false,
  });
  for (const length of [50, 400_000, size]) {
    expect(decompressStart(bufferSource(stdout), "zstd", length).equals(data.subarray(0, length))).toBe(true);
  }
});

test("a frame of endless tiny blocks in a 1 GB window is refused", () => {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3]);
  const oneByteBlocks = Buffer.alloc(200_000, Buffer.from([1 << 3, 0, 0, 0x41]));
  const source = bufferSource(Buffer.concat([header, oneByteBlocks]));
  expect(() => decompressStart(source, "zstd", 100_000)).toThrow(CorruptBinaryError);
});
