import { expect, test } from "vitest";
import { pathWithout } from "../testing/path-without.ts";
import { userVariables } from "../testing/user-variables.ts";
import { freshClone, releaseManifest, scratchFolder, shellIn } from "./sandbox.ts";

const scratch = scratchFolder();

test("without micromamba, a fresh clone tests and releases with the system's toolchain", async () => {
  const clone = await freshClone(scratch);
  const shell = shellIn(clone, { PATH: pathWithout("micromamba", scratch, userVariables().PATH) });

  const tests = await shell`npm test`;
  expect(tests.stdout).toMatch(/^[1-9]\d* passed, 0 failed, 0 skipped$/m);
  expect(tests.stdout).toContain("Not run: packages/native-cuda");
  expect(tests.stdout).toContain("Not run: packages/ci-scripts/test/pipeline/pinned-toolchain.test.ts");

  const { stdout } = await shell`npm start`;
  expect(stdout).toContain("Skipped cuda: it needs the pinned toolchain, and micromamba is not on the PATH.");
  const { toolchain, artifacts } = releaseManifest(clone);
  expect(toolchain.source).toBe("system");
  expect(artifacts.map(({ name, tag }) => `${name} ${tag}`)).toEqual([
    "tenspool any",
    expect.stringMatching(/^@tenspool\/cpu-linux-\w+-gnu manylinux_2_\d+_\w+$/),
    "tenspool-ci any",
  ]);
});
