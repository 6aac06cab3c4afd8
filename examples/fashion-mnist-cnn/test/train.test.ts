import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";

test("learns the sample", async () => {
  const args = ["--device", "cpu:0", "--epochs", "3", "--min-accuracy", "75"];
  const { stdout } = await execaNode(join(import.meta.dirname, "../dist/train.js"), args, {
    nodeOptions: [],
  });
  expect(stdout).toMatch(/^epoch 3\/3 +loss 0\.\d+ +test accuracy/m);
});
