import { statSync } from "node:fs";
import { join } from "node:path";
import { DataError, readIdx } from "./idx.ts";

export const PIXELS = 28 * 28;
export const CLASSES = 10;

export interface Split {
  /** One row of `PIXELS` bytes for each label. */
  readonly images: Uint8Array;
  readonly labels: Uint8Array;
}

/** Reads the training ("train") or test ("t10k") files of Fashion-MNIST, or of MNIST, from a folder. */
export function readSplit(folder: string, name: "train" | "t10k"): Split {
  const imageFile = findFile(folder, `${name}-images`, "idx3-ubyte");
  const labelFile = findFile(folder, `${name}-labels`, "idx1-ubyte");
  const images = readIdx(imageFile);
  const labels = readIdx(labelFile);

  const [count, ...imageShape] = images.shape;
  if (imageShape.join() !== "28,28" || count === 0) {
    throw new DataError(
      `${imageFile} should hold one or more 28 x 28 images, but has shape [${images.shape}].`,
    );
  }
  if (labels.shape.join() !== String(count)) {
    throw new DataError(
      `${labelFile} should hold ${count} labels, one per image, but has shape [${labels.shape}].`,
    );
  }
  const stray = labels.values.find((label) => label >= CLASSES);
  if (stray !== undefined) {
    throw new DataError(`${labelFile} holds the label ${stray}, but the classes are 0 to ${CLASSES - 1}.`);
  }
  return { images: images.values, labels: labels.values };
}

function findFile(folder: string, stem: string, format: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new DataError(`${folder} is not a folder.`);
  // Unpacking restores the name that the gzip header holds, which in MNIST's files has a dot.
  const file = [`${stem}-${format}.gz`, `${stem}-${format}`, `${stem}.${format}`]
    .map((name) => join(folder, name))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  if (!file) throw new DataError(`${folder} has no ${stem}-${format} or ${stem}-${format}.gz.`);
  return file;
}
