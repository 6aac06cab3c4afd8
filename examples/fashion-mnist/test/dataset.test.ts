import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../scripts/test/sandbox.ts";
import { readSplit } from "../src/dataset.ts";

const SAMPLE = fileURLToPath(new URL("../sample", import.meta.url));
const IMAGES = "t10k-images-idx3-ubyte";
const LABELS = "t10k-labels-idx1-ubyte";
const scratch = scratchFolder();
const packed = (name) => readFileSync(join(SAMPLE, `${name}.gz`));
const plain = (name) => gunzipSync(packed(name));

function folderOf(files) {
  const folder = mkdtempSync(join(scratch, "data-"));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}

test("the sample starts as Fashion-MNIST does", () => {
  const { images, labels } = readSplit(SAMPLE, "t10k");
  expect([...labels.subarray(0, 8)]).toEqual([9, 2, 1, 1, 6, 1, 4, 6]);
  expect([images.length, labels.length]).toEqual([500 * 784, 500]);
});

test.each([
  ["unpacked", IMAGES, plain],
  ["unpacked, and still named .gz", `${IMAGES}.gz`, plain],
  ["unpacked to a dotted name", "t10k-images.idx3-ubyte", plain],
  ["packed, and not named .gz", IMAGES, packed],
])("a file that is %s reads the same", (_, name, contents) => {
  const { images } = readSplit(folderOf({ [name]: contents(IMAGES), [LABELS]: plain(LABELS) }), "t10k");
  expect(Buffer.from(images).equals(plain(IMAGES).subarray(16))).toBe(true);
});

test.each([
  ["an empty file", { [IMAGES]: "" }, "is not an IDX file of unsigned bytes."],
  ["an error page", { [IMAGES]: "<!doctype html>" }, "is not an IDX file of unsigned bytes."],
  ["half a download", { [IMAGES]: packed(IMAGES).subarray(0, 9999) }, "unexpected end of file"],
  ["half a header", { [IMAGES]: plain(IMAGES).subarray(0, 9) }, "ends inside its header."],
  [
    "too few pixels",
    { [IMAGES]: plain(IMAGES).subarray(0, 116) },
    "should hold 392000 values for its shape [500,28,28], but has 100.",
  ],
  [
    "labels for images",
    { [IMAGES]: plain(LABELS) },
    "should hold one or more 28 x 28 images, but has shape [500].",
  ],
  [
    "the other split's labels",
    { [LABELS]: plain("train-labels-idx1-ubyte") },
    "should hold 500 labels, one per image, but has shape [2900].",
  ],
  [
    "an eleventh class",
    { [LABELS]: plain(LABELS).fill(10, 20, 21) },
    "holds the label 10, but the classes are 0 to 9.",
  ],
])("%s is refused, naming the file", (_, fault, message) => {
  const folder = folderOf({ [IMAGES]: plain(IMAGES), [LABELS]: plain(LABELS), ...fault });
  expect(() => readSplit(folder, "t10k")).toThrow(message);
  expect(() => readSplit(folder, "t10k")).toThrow(join(folder, Object.keys(fault)[0]));
});

test("a missing file or folder is named", () => {
  expect(() => readSplit(folderOf({ [IMAGES]: plain(IMAGES) }), "t10k")).toThrow(
    `has no ${LABELS} or ${LABELS}.gz.`,
  );
  expect(() => readSplit(join(scratch, "absent"), "t10k")).toThrow("absent is not a folder.");
});
