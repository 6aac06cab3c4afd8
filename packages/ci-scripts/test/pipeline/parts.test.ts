import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pathWithout } from "../../../../scripts/testing/path-without.ts";
import { userVariables } from "../../../../scripts/testing/user-variables.ts";
import { ADDON_CONFIG, ADDON_PACKAGE, fixtureProject } from "./fixture-project.ts";

const ENVIRONMENT = {
  platform: process.arch === "arm64" ? "linux-aarch64" : "linux-64",
  packages: ["tzdata"],
  pins: ["tzdata=2026c=h151e31d_0"],
};

function projectWithPart(part, settings = {}) {
  const project = fixtureProject(
    {
      ...ADDON_CONFIG,
      parts: { gpu: { build: "touch built-gpu", ...part } },
      packages: [ADDON_PACKAGE, { ...ADDON_PACKAGE, name: "@acme/gpu", part: "gpu" }],
      profiles: { gpu: { parts: { gpu: { when: "always" } } }, system: { toolchain: { source: "system" } } },
      ...settings,
    },
    { "toolchains/tools.yaml": ENVIRONMENT },
  );
  return {
    ...project,
    noMicromamba: { PATH: pathWithout("micromamba", project.scratch, userVariables().PATH) },
  };
}

test("a part that the host can build has its own step and package", async () => {
  const { cli } = projectWithPart({ programs: ["sh"] });
  const { steps, artifacts, skipped } = JSON.parse((await cli(["run", "--json"])).stdout);
  expect(steps.map(({ name }) => name)).toContain("build gpu");
  expect(artifacts.map(({ name }) => name)).toContain("@acme/gpu");
  expect(skipped).toEqual([]);
});

test("a part that it cannot build is skipped with the reason, unless a profile asks for it", async () => {
  const { cli, root } = projectWithPart({ programs: ["no-such-compiler"] });
  const skipped = await cli(["run"]);
  expect(skipped.stdout).toContain("Skipped gpu: no-such-compiler is not on the PATH.");
  expect(skipped.stdout).not.toContain("@acme/gpu");
  expect(skipped.exitCode).toBe(0);
  expect(existsSync(join(root, "built-gpu"))).toBe(false);

  expect(await cli(["run"], { TENSPOOL_CI_PROFILE: "gpu" })).toMatchObject({
    stderr:
      "error: The gpu part was asked for, but cannot be built here: no-such-compiler is not on the PATH.",
    exitCode: 1,
  });
});

test("without micromamba the fallback profile takes over, and says so", async () => {
  const toolchain = { environments: ["tools"], fallbackProfile: "system" };
  const { cli, noMicromamba } = projectWithPart({ environments: ["tools"] }, { toolchain });
  const { stdout, stderr } = await cli(["run", "--json"], noMicromamba);
  expect(stderr).toContain(
    "note: The system profile takes over from the pinned toolchain: micromamba is not on the PATH",
  );
  expect(JSON.parse(stdout)).toMatchObject({
    profiles: ["system"],
    toolchain: { source: "system" },
    skipped: [{ name: "gpu", reason: "it needs the pinned toolchain, and micromamba is not on the PATH" }],
  });
  expect((await cli(["run", "--profile", "gpu"], noMicromamba)).exitCode).toBe(1);
});

test("without micromamba or a fallback, the run stops at once", async () => {
  const { cli, noMicromamba } = projectWithPart({}, { toolchain: { environments: ["tools"] } });
  expect(await cli(["run"], noMicromamba)).toMatchObject({
    stderr: "error: The pinned toolchain cannot be installed: micromamba is not on the PATH.",
    exitCode: 1,
  });
});

test("a user who is not root is told which system packages to install", async () => {
  const toolchain = { source: "system", systemPackages: ["dpkg", "no-such-package-dev"] };
  const { cli } = fixtureProject({ toolchain }, { "user.cjs": "process.getuid = () => 1000;" });
  const { stderr, exitCode } = await cli(["build"], { NODE_OPTIONS: "--require ./user.cjs" });
  expect(stderr).toContain("System packages are missing. Run:\n  sudo apt-get install no-such-package-dev\n");
  expect(exitCode).toBe(1);
});
