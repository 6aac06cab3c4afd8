import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaNode } from "execa";
import { afterAll, expect, test } from "vitest";
import { readText } from "../src/corpus.ts";

const folder = mkdtempSync(join(tmpdir(), "char-gpt-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(contents: string | Buffer): string {
  writeFileSync(join(folder, "text.txt"), contents);
  return join(folder, "text.txt");
}

const SMALL = "--device cpu:0 --layers 1 --width 32 --context 24 --steps 200".split(" ");
const train = (...args) =>
  execaNode(join(import.meta.dirname, "../dist/train.js"), [...SMALL, ...args], {
    reject: false,
    nodeOptions: [],
  });

const VERSE = "the café cat 🐈 sat,\nкот и 猫 that chat\n";

test("learns a verse by heart, and recites it from a short prompt to past its context", async () => {
  const result = await train(
    saved(VERSE.repeat(30)),
    "--prompt",
    "the",
    "--temperature",
    "0",
    "--length",
    "90",
  );
  // Compiling at every length would print a warning.
  expect(result).toMatchObject({ stderr: "", exitCode: 0 });
  expect(result.stdout).toContain(`\n\n${VERSE.repeat(2)}`);
});

test.each([
  ["a byte order mark and CRLF", `\ufeff${VERSE.replaceAll("\n", "\r\n")}`, "utf-8"],
  ["separate accents", VERSE.normalize("NFD"), "utf-8"],
  ["UTF-16", Buffer.from(`\ufeff${VERSE}`, "utf16le"), "utf-16le"],
])("a file with %s is the same text", (_, contents, encoding) => {
  expect(readText(saved(contents), encoding)).toBe(VERSE);
});

test.each([
  ["short", [], /^error: The text is too short: a context of 24 needs 50 characters, and it has 5\./],
  [Buffer.from("café au lait", "latin1"), [], /^error: Cannot read .* Name its encoding with --encoding/],
  [VERSE.repeat(2), ["--prompt", "Z"], /^error: The text has no "Z" to learn from\.$/],
])("bad input %# fails with a message", async (contents, args, message) => {
  expect(await train(saved(contents), ...args)).toMatchObject({
    stderr: expect.stringMatching(message),
    exitCode: 1,
  });
});
