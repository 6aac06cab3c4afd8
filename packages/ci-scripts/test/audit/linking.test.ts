import { copyFileSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.ts";
import { cli } from "../auditing/cli.ts";
import { edited, segmentHeader } from "../auditing/elf-surgery.ts";
import { programs } from "../auditing/programs.ts";
import {
  CALLS_DLOPEN,
  codesOf,
  library,
  muslLibrary,
  searches,
  tarball,
  USES_LIBC,
  under,
  wheel,
  write,
} from "../auditing/workshop.ts";

const TAG = "manylinux_2_28_x86_64";
const leaf = library("libleaf.so.1", CALLS_DLOPEN, { sysroot: "glibc 2.34" });
const branch = library("libbranch.so.2", USES_LIBC, { needs: [leaf] });
const needing = (needs: string[], flags: string[] = []) => library("_core.so", USES_LIBC, { needs, flags });
const libraryPath = [dirname(branch), dirname(leaf)];

describe("an outside library", () => {
  const files = under("demo", needing([branch]));

  test("is listed with those it needs, counts toward the tag after repair, and is no problem without a claim", async () => {
    expect(await audit(wheel("linux_x86_64", files), { libraryPath })).toMatchObject({
      platform: "linux_x86_64",
      afterRepair: "manylinux_2_34_x86_64",
      external: ["libbranch.so.2", "libleaf.so.1"],
      limitedBy: [{ file: leaf, symbol: "dlopen" }],
      problems: [],
    });
  });

  test("is a problem against a claimed tag", async () => {
    expect((await audit(wheel(TAG, files), { libraryPath })).problems).toMatchObject([
      { code: "outside-library", file: "demo/_core.so" },
    ]);
  });

  test("that is not on this machine leaves the tag after repair unknown", async () => {
    const report = await audit(wheel(TAG, files));
    expect(report).toMatchObject({
      afterRepair: null,
      unresolved: ["libbranch.so.2"],
      problems: [{ code: "unresolved-library" }],
    });
  });

  test("is found through LD_LIBRARY_PATH, past copies for other processors and C libraries", async () => {
    const misfits = [
      library("libbranch.so.2", USES_LIBC, { sysroot: "aarch64" }),
      muslLibrary("libbranch.so.2"),
    ];
    const LD_LIBRARY_PATH = [...misfits.map(dirname), ...libraryPath].join(":");
    const { stdout } = await cli(["audit", wheel("linux_x86_64", files), "--json"], { LD_LIBRARY_PATH });
    expect(JSON.parse(stdout).libraries).toContainEqual({
      name: "libbranch.so.2",
      status: "outside",
      path: branch,
      neededBy: ["demo/_core.so"],
    });
  });

  test("is found in the system's folders", async () => {
    const { libraries } = await audit(needing([library("libcrypt.so.1")]));
    expect(libraries).toContainEqual(expect.objectContaining({ name: "libcrypt.so.1", status: "outside" }));
  });

  test("can be excluded, and a pattern that matches nothing is reported", async () => {
    expect(await audit(wheel(TAG, files), { exclude: ["libbranch.so.*", "libtypo*"] })).toMatchObject({
      platform: "manylinux_2_5_x86_64",
      external: [],
      problems: [],
      warnings: [
        {
          code: "unused-pattern",
          message: "--exclude libtypo* matches no needed library. Check its spelling.",
        },
      ],
    });
  });
});

describe("inside a package, the loader's rules decide", () => {
  const inner = library("libinner.so");
  const middle = (flags: string[] = []) => library("libmiddle.so", USES_LIBC, { needs: [inner], flags });

  test.each([
    ["RPATH is inherited", true, "RPATH", [middle()]],
    ["RUNPATH is not inherited", false, "RUNPATH", [middle()]],
    ["a RUNPATH hides an inherited RPATH", false, "RPATH", [middle(searches("RUNPATH", "$ORIGIN/none"))]],
    ["a library that is loaded is not searched for again", true, "RUNPATH", [middle(), inner]],
  ] as const)("%s, as the real loader confirms", async (_, loads, kind, needs) => {
    const core = needing([...needs], searches(kind, "$ORIGIN/lib"));
    for (const file of [needs[0], inner]) write(`lib/${basename(file)}`, readFileSync(file), dirname(core));
    const loader = execaSync(
      programs.python,
      ["-IS", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", core],
      { reject: false },
    );
    expect([(await audit(dirname(core))).external, loader.exitCode === 0]).toEqual([
      loads ? [] : ["libinner.so"],
      loads,
    ]);
  });

  test("a library beside its user is not found without a search path", async () => {
    const { problems } = await audit(
      wheel(TAG, under("demo", needing([library("libnear.so")]), library("libnear.so"))),
    );
    expect(problems[0]?.message).toBe(
      "demo/_core.so needs libnear.so, but its search path does not lead to demo/libnear.so. Run repair.",
    );
  });

  test("a wheel's platlib is installed beside the rest", async () => {
    const core = needing([leaf], searches("RUNPATH", "$ORIGIN"));
    const file = wheel("linux_x86_64", {
      ...under("demo-1.0.data/platlib/demo", core),
      ...under("demo", leaf),
    });
    expect((await audit(file)).external).toEqual([]);
  });

  test("a link serves in a folder, but npm does not install it", async () => {
    const core = needing([leaf], searches("RUNPATH", "$ORIGIN"));
    copyFileSync(leaf, join(dirname(core), "libleaf.so.1.0"));
    symlinkSync("libleaf.so.1.0", join(dirname(core), "libleaf.so.1"));
    expect((await audit(dirname(core))).external).toEqual([]);
    const packed = await audit(
      tarball({}, { "a.node": core, "libleaf.so.1.0": leaf, "libleaf.so.1": { link: "libleaf.so.1.0" } }),
    );
    expect([packed.external, codesOf(packed.warnings)]).toEqual([
      ["libleaf.so.1"],
      ["unresolved-library", "link-not-installed"],
    ]);
  });
});

describe("GPU libraries", () => {
  const driver = library("libcuda.so.1");

  test("the driver does not spoil the tag", async () => {
    const report = await audit(wheel(TAG, under("demo", needing([driver]))));
    expect(report).toMatchObject({ platform: "manylinux_2_5_x86_64", external: [], problems: [] });
    expect(report.libraries).toContainEqual(
      expect.objectContaining({ name: "libcuda.so.1", status: "driver" }),
    );
  });

  test.each(["libcuda.so.1", "libcuda-0123abcd.so.550.54.14", "libnvidia-ml.so.1"])(
    "a bundled %s is a problem",
    async (name) => {
      expect(codesOf((await audit(wheel(TAG, under("demo.libs", library(name))))).problems)).toEqual([
        "bundled-driver",
      ]);
    },
  );

  test("a vendor's library is an outside library", async () => {
    const report = await audit(wheel(TAG, under("demo", needing([library("libcublas.so.12")]))));
    expect(report).toMatchObject({
      external: ["libcublas.so.12"],
      unresolved: [],
      problems: [{ code: "outside-library" }],
    });
  });
});

describe("faults that hold under any tag", () => {
  const [LOAD, GNU_STACK] = [1, 0x6474e551];
  const misalign = (bytes: Buffer) => {
    const address = segmentHeader(bytes, LOAD) + 16;
    bytes.writeUInt32LE(bytes.readUInt32LE(address) + 8, address);
  };

  test.each([
    ["executable-stack", () => needing([], ["-Wl,-z,execstack"])],
    [
      "executable-stack",
      () => edited(needing([]), (bytes) => bytes.writeUInt32LE(0, segmentHeader(bytes, GNU_STACK))),
    ],
    ["leaked-search-path", () => needing([], searches("RUNPATH", "$ORIGIN", "/home/builder/out"))],
    ["leaked-search-path", () => needing([], searches("RPATH", "$ORIGIN", ""))],
    ["leaked-search-path", () => needing([], searches("RPATH", "lib"))],
    ["misaligned-segment", () => edited(needing([]), misalign)],
  ])("case %#: %s", async (code, make) => {
    expect(codesOf((await audit(make())).problems)).toEqual([code]);
  });

  test("a path from $ORIGIN into a sibling package is not a leak", async () => {
    expect(
      (await audit(needing([], searches("RUNPATH", "$ORIGIN/../../nvidia/cublas/lib")))).problems,
    ).toEqual([]);
  });

  test("an aarch64 library that needs small pages gets a warning", async () => {
    const file = library("_core.so", USES_LIBC, { sysroot: "aarch64", flags: ["-Wl,-z,max-page-size=4096"] });
    expect(codesOf((await audit(file)).warnings)).toEqual(["small-page-alignment"]);
  });

  test("an ignored problem becomes a warning", async () => {
    const report = await audit(needing([], ["-Wl,-z,execstack"]), { ignore: ["executable-stack"] });
    expect(report).toMatchObject({ problems: [], warnings: [{ code: "executable-stack" }] });
  });
});
