import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.ts";
import { auditwheelTag } from "../auditing/auditwheel.ts";
import { oraclesPrefix, programs } from "../auditing/programs.ts";
import {
  CALLS_DLOPEN,
  codesOf,
  freshFolder,
  library,
  muslLibrary,
  tarball,
  USES_LIBC,
  wheel,
  write,
} from "../auditing/workshop.ts";

const plain = library("_core.so");
const recent = library("_core.so", CALLS_DLOPEN, { sysroot: "glibc 2.34" });
const arm = library("_core.so", USES_LIBC, { sysroot: "aarch64" });
const musl = muslLibrary("_core.so");
const calling = (symbol: string, options = {}) =>
  library("_core.so", `int ${symbol}(); int call(void) { return ${symbol}(); }`, options);

function withGcc(name: string, source: string, ...flags: string[]): string {
  const output = join(freshFolder(), name);
  execaSync(programs.gxx, [
    "-shared",
    "-fPIC",
    "-std=c++20",
    write("source.cpp", source),
    ...flags,
    "-o",
    output,
  ]);
  execaSync(programs.patchelf, ["--remove-rpath", output]);
  return output;
}

const newCxx = withGcc(
  "addon.node",
  "namespace std { void __throw_bad_array_new_length(); } void fail() { std::__throw_bad_array_new_length(); }",
);
const forNewCpus = withGcc(
  "_core.so",
  'extern "C" int puts(const char *); int f() { return puts(""); }',
  "-Wl,-z,x86-64-v3",
);

describe("the tag agrees with auditwheel", () => {
  test.each([
    ["manylinux_2_5_x86_64", () => plain],
    ["manylinux_2_17_x86_64", () => calling("getauxval")],
    ["manylinux_2_26_x86_64", () => calling("getrandom")],
    ["manylinux_2_28_x86_64", () => calling("statx")],
    ["manylinux_2_31_x86_64", () => calling("gettid", { sysroot: "glibc 2.34" })],
    ["manylinux_2_34_x86_64", () => recent],
    ["manylinux_2_34_x86_64", () => newCxx],
    ["manylinux_2_34_x86_64", () => calling("uncompress2", { needs: [`${oraclesPrefix}/lib/libz.so.1`] })],
    ["manylinux_2_17_aarch64", () => arm],
    ["musllinux_1_2_x86_64", () => musl],
    ["linux_x86_64", () => forNewCpus],
    ["linux_x86_64", () => calling("__libc_dlopen_mode")],
  ])("case %#: %s", async (tag, make) => {
    const file = wheel(tag.replace(/^\w+linux_\d+_\d+/, "linux"), { "demo/_core.so": make() });
    expect([(await audit(file)).platform, auditwheelTag(file)]).toEqual([tag, tag]);
  });
});

describe("what holds a tag back", () => {
  test("is named by file, symbol and version", async () => {
    const report = await audit(recent, { platform: "manylinux_2_28" });
    expect(report.limitedBy).toEqual([
      {
        file: "_core.so",
        library: "libc.so.6",
        symbol: "dlopen",
        version: "GLIBC_2.34",
        tag: "manylinux_2_34_x86_64",
      },
    ]);
    expect(report.problems).toEqual([
      {
        code: "symbol-too-new",
        file: "_core.so",
        message:
          "_core.so needs dlopen@GLIBC_2.34, but manylinux_2_28 allows up to GLIBC_2.28. Build on an older sysroot, or tag it manylinux_2_34.",
      },
    ]);
  });

  test("includes the C++ library of an addon", async () => {
    const { problems } = await audit(tarball({}, { "addon.node": newCxx }), {
      platform: "manylinux_2_28_x86_64",
    });
    expect(problems).toMatchObject([
      {
        code: "symbol-too-new",
        file: "addon.node",
        message: expect.stringMatching(/@GLIBCXX_3\.4\.29, .* up to GLIBCXX_3\.4\.24/),
      },
    ]);
  });

  test("includes a version that no symbol carries", async () => {
    const packed = library("_core.so", `${USES_LIBC} static int x; int *p = &x;`, {
      flags: ["-Wl,-z,pack-relative-relocs"],
    });
    const { platform, problems } = await audit(packed, { platform: "manylinux_2_28" });
    expect(platform).toBe("manylinux_2_36_x86_64");
    expect(problems[0]?.message).toContain("needs GLIBC_ABI_DT_RELR, but manylinux_2_28 does not allow it");
  });

  test("includes banned symbols, and libraries that only newer systems have", async () => {
    const zlib = library("libz.so.1", "int inflate_fast(void) { return 0; }");
    const vectorMath = library("libmvec.so.1");
    const { problems } = await audit(calling("inflate_fast", { needs: [zlib, vectorMath] }), {
      platform: "manylinux2014",
    });
    expect(codesOf(problems)).toEqual(["banned-symbol", "outside-library"]);
  });

  test("includes the processor level, unless that is accepted", async () => {
    expect(codesOf((await audit(forNewCpus, { platform: "manylinux_2_28" })).problems)).toEqual([
      "cpu-level-too-new",
    ]);
    const accepted = await audit(forNewCpus, { platform: "manylinux_2_28", ignore: ["cpu-level-too-new"] });
    expect(accepted).toMatchObject({ platform: "manylinux_2_5_x86_64", problems: [] });
  });

  test("a glibc between two policies, or newer than all, still has its tag", async () => {
    expect(
      (await audit(calling("gettid", { sysroot: "glibc 2.34" }), { platform: "manylinux_2_30" })).problems,
    ).toEqual([]);
    const versions = `-Wl,--version-script=${write("versions", "GLIBC_2.60 { puts; };")}`;
    const target = "x86_64-linux-gnu";
    const libc = library("libc.so.6", "int puts(const char *text) { return !text; }", {
      target,
      flags: [versions],
    });
    expect((await audit(library("_core.so", USES_LIBC, { target, needs: [libc] }))).platform).toBe(
      "manylinux_2_60_x86_64",
    );
  });
});

describe("a tag in a wheel's name", () => {
  test.each([
    ["manylinux_2_17_x86_64.manylinux2014_x86_64", plain, []],
    ["linux_x86_64", recent, []],
    ["manylinux2014_x86_64.manylinux_2_34_x86_64", recent, ["symbol-too-new"]],
    ["manylinux_2_28_x86_64", arm, ["wrong-architecture"]],
    ["linux_aarch64", plain, ["wrong-architecture"]],
    ["musllinux_1_2_x86_64", plain, ["wrong-libc"]],
    ["manylinux_2_28_x86_64", musl, ["wrong-libc"]],
    ["manylinux_2_28_x86_64.musllinux_1_2_x86_64", plain, ["missing-binary"]],
    ["any", plain, ["wrong-os"]],
    ["macosx_11_0_arm64", plain, ["wrong-os"]],
  ])("case %#: %s", async (tags, binary, codes) => {
    expect(codesOf((await audit(wheel(tags, { "demo/_core.so": binary }))).problems)).toEqual(codes);
  });

  test("a binary without a C library earns both families", async () => {
    const alone = library("tool.so", "int f(void) { return 1; }", { target: "x86_64-linux-gnu" });
    expect(
      (await audit(wheel("manylinux_2_17_x86_64.musllinux_1_2_x86_64", { "demo/tool.so": alone }))).problems,
    ).toEqual([]);
  });

  test("needs a binary, and a pure wheel needs none", async () => {
    const files = { "demo/__init__.py": { text: "" } };
    expect(codesOf((await audit(wheel("manylinux_2_28_x86_64", files))).problems)).toEqual([
      "missing-binary",
    ]);
    expect(await audit(wheel("any", files))).toMatchObject({ platform: "any", problems: [], warnings: [] });
  });

  test("an older musl cannot be measured, and the report says so", async () => {
    const { problems, warnings } = await audit(wheel("musllinux_1_1_x86_64", { "demo/_core.so": musl }));
    expect([problems, codesOf(warnings)]).toEqual([[], ["unmeasured-tag"]]);
  });
});

describe("os, cpu and libc in package.json", () => {
  const declared = { os: ["linux"], cpu: ["x64"], libc: ["glibc"] };

  test.each([
    [declared, plain, []],
    [{ os: "linux", cpu: "arm64", libc: "glibc" }, arm, []],
    [{ os: ["!win32"], cpu: ["any"] }, plain, []],
    [declared, arm, ["wrong-architecture"]],
    [declared, musl, ["wrong-libc"]],
    [{ ...declared, cpu: ["x64", "arm64"] }, plain, ["wrong-architecture"]],
    [{ ...declared, os: ["darwin"] }, plain, ["wrong-os"]],
    [{ ...declared, os: ["linux", "win32"] }, plain, ["wrong-os"]],
    [{ cpu: ["!x64"] }, plain, ["wrong-architecture"]],
    [declared, write("empty", ""), ["missing-binary", "not-a-binary"]],
    [{}, write("pointer", "version https://git-lfs.github.com/spec/v1\n"), ["not-a-binary"]],
    [{ ...declared, main: "./other.node" }, plain, ["missing-binary"]],
  ])("case %#: %j", async (fields, binary, codes) => {
    expect(codesOf((await audit(tarball(fields, { "addon.node": binary }))).problems)).toEqual(codes);
  });

  test("a package with prebuilds for several platforms earns a tag for each", async () => {
    const files = { "x64/a.node": recent, "arm64/a.node": arm, "musl/a.node": musl };
    expect(await audit(tarball({ cpu: ["x64", "arm64"] }, files))).toMatchObject({
      platform: "manylinux_2_17_aarch64.manylinux_2_34_x86_64.musllinux_1_2_x86_64",
      problems: [],
    });
  });

  test("a folder's package.json counts too, and a missing libc is pointed out", async () => {
    const folder = dirname(library("addon.node"));
    write("package.json", `\uFEFF${JSON.stringify({ os: ["linux"], cpu: ["arm64"] })}\r\n`, folder);
    const { kind, problems, warnings } = await audit(folder);
    expect([kind, codesOf(problems), codesOf(warnings)]).toEqual([
      "folder",
      ["wrong-architecture"],
      ["libc-not-declared"],
    ]);
  });
});

describe("a format that cannot be judged", () => {
  const foreign = (target: string, ...flags: string[]) => {
    const output = join(freshFolder(), "addon.node");
    const source = write("source.c", "int f(void) { return 1; }");
    execaSync(programs.clang, [
      "--no-default-config",
      `--target=${target}`,
      "-nostdlib",
      "-fuse-ld=lld",
      source,
      ...flags,
      "-o",
      output,
    ]);
    return output;
  };
  const windows = foreign("x86_64-windows-msvc", "-shared", "-Wl,/noentry");

  test.each([
    ["Mach-O", () => foreign("arm64-apple-macos11", "-shared")],
    ["Windows PE", () => windows],
    ["WebAssembly", () => foreign("wasm32", "-c")],
    ["ELF for freebsd", () => foreign("x86_64-freebsd", "-shared")],
    ["ELF for machine 8", () => foreign("mips64el-linux-gnu", "-shared")],
    ["ELF object file", () => foreign("x86_64-linux-gnu", "-c")],
  ])("%s fails when it is all there is", async (format, make) => {
    expect(await audit(make())).toMatchObject({
      platform: null,
      unjudged: [{ format }],
      problems: [{ code: "unjudged-binary" }],
    });
  });

  test("is a warning beside Linux binaries, unless it stands in for one", async () => {
    const files = { "demo/_core.so": plain, "demo/launcher.exe": windows };
    expect(await audit(wheel("manylinux_2_28_x86_64", files))).toMatchObject({
      problems: [],
      warnings: [{ code: "unjudged-binary" }],
    });
    const { problems } = await audit(wheel("manylinux_2_28_x86_64", { ...files, "demo/_other.so": windows }));
    expect(problems).toMatchObject([{ code: "unjudged-binary", file: "demo/_other.so" }]);
  });
});
