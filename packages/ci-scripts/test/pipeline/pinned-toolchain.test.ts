import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { environmentPrefix } from "../../../../scripts/environments.ts";
import { ADDON_CONFIG, ADDON_PACKAGE, addonSource, fixtureProject } from "./fixture-project.ts";

describe("the release toolchain", async () => {
  const prefix = await environmentPrefix("build");
  const config = {
    ...ADDON_CONFIG,
    platform: "manylinux_2_28",
    targets: { cuda: "8.0;9.0+PTX" },
    toolchain: {
      directory: fileURLToPath(new URL("../../../../toolchains", import.meta.url)),
      environments: ["build", "cuda"],
    },
  };
  const kernel = { "k.cu": "__global__ void increment(float* x) { x[0] += 1; }" };
  const build = (flags) => [
    'echo "$CC" > compiler',
    `nvcc -ccbin "$CXX" -shared -Xcompiler -fPIC ${flags} x.c k.cu -o x.node`,
  ];
  const packages = [{ ...ADDON_PACKAGE, from: "." }];

  test("builds a package whose GPU targets are read from its binary", async () => {
    const flags = "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90,compute_90]";
    const { cli, read } = fixtureProject({ ...config, packages, build: build(flags) }, kernel);
    const { stdout, stderr } = await cli(["run"]);
    expect(stdout, stderr).toMatch(/^@acme\/x-\S+ +manylinux_2_\d+_x86_64 +sm_80 sm_90 compute_90 /m);
    expect(read("compiler").startsWith(prefix)).toBe(true);
    expect(JSON.parse(read("dist/release/manifest.json")).toolchain.packages).toContainEqual(
      expect.stringMatching(/^sysroot_linux-64=2\.28=/),
    );
  });

  test("grafts an outside library, so that the package works once that library is gone", async () => {
    const files = {
      "x.c": addonSource("int outside(void);", "outside()"),
      "outside.c": "int outside(void) { return 7; }",
    };
    const { cli, read } = fixtureProject(
      {
        ...config,
        build: [
          "$CC -shared -fPIC outside.c -o liboutside.so",
          '$CC -shared -fPIC x.c -L. -loutside -Wl,-rpath,"$LIBRARIES" -o "$TENSPOOL_CI_OUT/x.node"',
          'mv liboutside.so "$LIBRARIES"',
        ],
        verify: ['rm "$LIBRARIES/liboutside.so"', "node smoke.js"],
      },
      files,
    );
    const { stderr } = await cli(["run"], { LIBRARIES: fixtureProject({}).scratch });
    expect(stderr).toMatch(/^verify +ok/m);
    expect(read(".tenspool-ci/logs/06-verify.log")).toContain("answer 7");
  });

  test("fails a build that left a target out", async () => {
    const { cli } = fixtureProject(
      { ...config, packages, build: build("-gencode=arch=compute_80,code=sm_80") },
      kernel,
    );
    expect((await cli(["run"])).stderr).toMatch(/The audit step failed: .*\n {2}gpu-target-missing: .*sm_90/);
  });

  test("checks the targets against the pinned toolkit", async () => {
    const { cli } = fixtureProject(config);
    expect((await cli(["run", "--cuda-targets", "3.5"])).stderr).toMatch(
      /The targets step failed: .*CUDA 12\.9/s,
    );
  });
});

describe("an environment", () => {
  function projectWith(environment) {
    const project = fixtureProject({}, { "toolchains/small.yaml": environment });
    const cache = { TENSPOOL_CI_CACHE: join(project.scratch, "my cache") };
    return { ...project, toolchain: (...args) => project.cli(["toolchain", ...args], cache) };
  }

  test("is pinned, installed once by processes that race, and redone if it was left unfinished", async () => {
    const { toolchain, read } = projectWith(
      "# Why.\npackages: [tzdata]\npackagesWithoutDependencies: [patchelf]\n",
    );
    await toolchain("pin", "small");
    const text = read("toolchains/small.yaml");
    expect(text.startsWith("# Why.\n")).toBe(true);
    expect(parse(text).pins).toEqual([
      expect.stringMatching(/^patchelf=[\d.]+=\w+$/),
      expect.stringMatching(/^tzdata=\w+=\w+$/),
    ]);

    const runs = await Promise.all([1, 2, 3].map(() => toolchain("install", "small")));
    const prefix = runs[0].stdout;
    expect(runs.map(({ stdout, exitCode }) => [stdout, exitCode])).toEqual(Array(3).fill([prefix, 0]));
    expect(runs.filter(({ stderr }) => stderr.includes("$ micromamba create"))).toHaveLength(1);
    expect(readdirSync(join(prefix, "conda-meta")).filter((file) => file.endsWith(".json"))).toHaveLength(2);
    expect(readdirSync(dirname(prefix))).toHaveLength(1);

    for (const path of [".tenspool-ci-pins", "bin"]) rmSync(join(prefix, path), { recursive: true });
    await toolchain("install", "small");
    expect(existsSync(join(prefix, "bin/patchelf"))).toBe(true);
  });

  test.each([
    [
      "a package without a pin",
      { packages: ["ninja", "tzdata"], pins: ["tzdata=1=a"] },
      "has no pin for ninja. Run `tenspool-ci toolchain pin small`.",
    ],
    [
      "a pin without a build",
      { pins: ["tzdata=2026c"] },
      'pins[0]: must be name=version=build (found "tzdata=2026c").',
    ],
    ["a URL", { pins: ["http://127.0.0.1/tzdata=1=a"] }, "pins[0]: must be name=version=build"],
    ["another channel", { packages: ["elsewhere::tzdata"] }, "packages[0]: must be a conda-forge spec"],
  ])("with %s is refused", async (_, environment, message) => {
    const { stderr, exitCode } = await projectWith(environment).toolchain("install", "small");
    expect(stderr).toContain(message);
    expect(exitCode).toBe(2);
  });

  test("that is mistyped gets a suggestion", async () => {
    expect((await projectWith({}).toolchain("install", "smal")).stderr).toMatch(
      /no environment "smal" in .*Did you mean "small"\?$/,
    );
  });
});
