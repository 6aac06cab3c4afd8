import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ensureSystemPackages } from "../../../packages/ci-scripts/src/toolchain/system-packages.ts";

test("passes 90% on the full test set", async () => {
  await ensureSystemPackages(["dataset-fashion-mnist"], { write: (text) => process.stderr.write(text) });
  const inRoot = execa({ cwd: join(import.meta.dirname, "../../..") });
  await inRoot`npm run build -- --profile cpu`;
  const { stdout } =
    await inRoot`node examples/fashion-mnist-cnn/dist/train.js --data /usr/share/datasets/fashion-mnist`;
  console.log(stdout);
  expect(stdout).toContain("Training on 60000 images and testing on 10000");
  expect(Number(/^epoch 4\/4 .* accuracy ([\d.]+)%/m.exec(stdout)?.[1])).toBeGreaterThan(90);
});
