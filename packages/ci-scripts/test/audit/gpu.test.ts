import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.ts";
import type { AuditReport } from "../../src/audit/report.ts";
import { AMD_PROCESSORS } from "../../src/targets/amd-processors.ts";
import { namesIn } from "../../src/targets/target-set.ts";
import { withoutSectionHeaders } from "../auditing/elf-surgery.ts";
import { cudaObject, cudaSource, hipObject, runNvcc } from "../auditing/gpu-workshop.ts";
import { programs } from "../auditing/programs.ts";
import {
  codesOf,
  freshFolder,
  library,
  tarball,
  USES_LIBC,
  under,
  wheel,
  write,
} from "../auditing/workshop.ts";

const linked = (...needs: string[]) => library("libkernels.so", USES_LIBC, { needs });
const cardsOf = ({ gpu }: AuditReport) =>
  Object.fromEntries(gpu.cards.map(({ target, runs, driver }) => [target, `${runs} ${driver}`]));
const messagesOf = ({ problems }: AuditReport) => problems.map(({ message }) => message);

const only80 = cudaObject("sm_80");
const both = cudaObject("sm_80,sm_90");

describe("CUDA", () => {
  test.each(["none", "speed", "size"])(
    "code compressed for %s is listed as cuobjdump lists it",
    async (mode) => {
      const file = linked(
        cudaObject("sm_75,compute_90a,sm_120", ["-Xfatbin=-compress-all", `--compress-mode=${mode}`]),
      );
      const listing = execaSync(programs.cuobjdump, ["--list-elf", "--list-ptx", file]).stdout;
      const images = (kind: string) =>
        [...listing.matchAll(new RegExp(`sm_(\\w+)\\.${kind}`, "g"))].map(([, name]) => name);
      const report = await audit(file);
      expect(report.gpu.machineCode).toEqual(["sm_75", "sm_90a", "sm_120"]);
      expect(report.gpu.machineCode).toEqual(images("cubin").map((name) => `sm_${name}`));
      expect(report.gpu.ptx).toEqual(images("ptx").map((name) => `compute_${name}`));
      // zstd needs the driver of CUDA 12.4.
      expect(cardsOf(report)["7.5"]).toBe(mode === "size" ? "native 550.54.14" : "native 525.60.13");
    },
  );

  test("the table tells native from PTX from nothing, with the least driver", async () => {
    expect(cardsOf(await audit(linked(cudaObject("sm_80,compute_86,sm_100f"))))).toEqual({
      "7.0": "no null",
      "7.5": "no null",
      "8.0": "native 525.60.13",
      "8.6": "native 525.60.13",
      "8.7": "ptx 575.51.03",
      "8.9": "native 525.60.13",
      "9.0": "ptx 575.51.03",
      "10.0": "native 570.26",
      "10.3": "native 575.51.03",
      "12.0": "ptx 575.51.03",
      "12.1": "ptx 575.51.03",
    });
  });

  test("a target that was asked for and not built is named", async () => {
    expect(messagesOf(await audit(linked(only80), { targets: "8.0;9.0a" }))).toEqual([
      "sm_90a is missing from libkernels.so, which has sm_80. Check the compiler's flags.",
    ]);
  });

  test("--gpu asks whether it runs, and --targets what it holds", async () => {
    const file = linked(only80);
    expect((await audit(file, { gpu: "8.6" })).problems).toEqual([]);
    expect(codesOf((await audit(file, { targets: "sm_86", gpu: "8.6,H100,gfx942" })).problems)).toEqual([
      "gpu-target-missing",
      "gpu-unsupported",
      "gpu-unsupported",
    ]);
    expect(codesOf((await audit(library("libcpu.so"), { targets: "sm_80" })).problems)).toEqual([
      "gpu-target-missing",
    ]);
  });

  describe("when one unit of two lacks sm_90", () => {
    const file = linked(both, only80);

    test("it is partial, and the card does not run", async () => {
      const report = await audit(file);
      expect(report).toMatchObject({
        gpu: { machineCode: ["sm_80"], partial: ["sm_90"], units: 2 },
        warnings: [{ code: "gpu-partial" }],
      });
      expect(cardsOf(report)["9.0"]).toBe("no null");
    });

    test("asking for it fails", async () => {
      expect(messagesOf(await audit(file, { targets: "8.0;9.0", gpu: "9.0" }))).toEqual([
        "sm_90 is missing from 1 of the 2 translation units in libkernels.so, which has sm_80. Check the compiler's flags.",
        "No code runs on 9.0 (H100, H200, GH200) in 1 of the 2 translation units in libkernels.so, which has sm_80. Add it to the targets.",
      ]);
    });

    test("--allow-partial accepts it, but not a target that no unit has", async () => {
      expect(
        await audit(file, { targets: "8.0;9.0", gpu: "9.0", allowPartial: ["libkernels*"] }),
      ).toMatchObject({ problems: [], warnings: [] });
      expect((await audit(file, { targets: "8.0;9.0", allowPartial: ["sm_90"] })).problems).toEqual([]);
      expect(codesOf((await audit(file, { targets: "sm_120", allowPartial: ["*"] })).problems)).toEqual([
        "gpu-target-missing",
      ]);
      expect(codesOf((await audit(file, { allowPartial: ["other.so"] })).warnings)).toEqual([
        "gpu-partial",
        "unused-pattern",
      ]);
    });

    test("across files, only the specialised file is excused", async () => {
      const packed = wheel("linux_x86_64", {
        "demo/main.so": linked(both),
        "demo/ampere.so": linked(only80),
      });
      expect((await audit(packed, { gpu: "9.0", allowPartial: ["ampere.so"] })).problems).toEqual([]);
      expect((await audit(packed, { gpu: "9.0", allowPartial: ["demo/main.so"] })).problems).toMatchObject([
        { file: "demo/ampere.so" },
      ]);
    });
  });

  test.each([[[]], [["-Xfatbin=-compress-all"]]])(
    "units without code do not count, with %j",
    async (flags) => {
      const hostOnly = cudaObject(
        "compute_75",
        flags,
        write("host.cu", "int twice(int x) { return 2 * x; }"),
      );
      const { gpu } = await audit(
        runNvcc("libkernels.so", ["-shared", "-arch=sm_75", ...flags, both, hostOnly]),
      );
      expect(gpu).toMatchObject({ machineCode: ["sm_80", "sm_90"], partial: [], units: 1 });
    },
  );

  test("relocatable code counts before the device link, and the link's output after it", async () => {
    const object = cudaObject("compute_80", ["-rdc=true", "-gencode=arch=compute_80,code=lto_80"]);
    const before = await audit(object);
    expect(namesIn(before.gpu)).toEqual(["sm_80", "compute_80"]);
    expect(before.warnings).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("LTO IR") }),
    );
    const after = await audit(runNvcc("libkernels.so", ["-shared", "-arch=sm_80", object]));
    expect(after.gpu).toMatchObject({ machineCode: ["sm_80"], ptx: [], units: 1 });
  });

  test("bare images in one package are judged together", async () => {
    const bare = (kind: string, target: string) =>
      runNvcc(`${target}.${kind}`, [`-${kind}`, `-arch=${target}`, cudaSource()]);
    const images = [
      bare("cubin", "sm_80"),
      bare("cubin", "sm_90a"),
      bare("cubin", "sm_100f"),
      bare("ptx", "compute_120"),
    ];
    expect(await audit(tarball({}, under("kernels", ...images)), { gpu: "8.6,9.0,10.3,12.1" })).toMatchObject(
      {
        gpu: { machineCode: ["sm_80", "sm_90a", "sm_100f"], ptx: ["compute_120"], partial: [], units: 1 },
        problems: [],
      },
    );
  });
});

describe("ROCm", () => {
  const TARGETS = "gfx90a:xnack-;gfx942;gfx1100";
  const bundle = hipObject(TARGETS, ["--offload-device-only"]);
  const listedByBundler = (file: string) =>
    [...execaSync(programs.bundler, ["--list", "--type=o", `--input=${file}`]).stdout.matchAll(/--(gfx.*)/g)]
      .map(([, name]) => name)
      .sort();

  /** The layouts that the pinned clang does not write. */
  function compressed(version: 1 | 3): Buffer {
    const raw = readFileSync(bundle);
    const packed = deflateSync(raw);
    const header = Buffer.alloc(version === 1 ? 20 : 32);
    header.write("CCOB");
    header.writeUInt16LE(version, 4);
    header.writeUInt32LE(raw.length, version === 1 ? 8 : 16);
    if (version === 3) header.writeUInt32LE(header.length + packed.length, 8);
    return Buffer.concat([header, packed]);
  }

  test.each([
    ["plain", () => bundle],
    ["zstd", () => hipObject(TARGETS, ["--offload-device-only", "--offload-compress"])],
    ["version 1 zlib", () => write("code.co", compressed(1))],
  ])("a %s bundle is listed as clang-offload-bundler lists it", async (_, make) => {
    const file = make();
    const { gpu } = await audit(file);
    expect(gpu.amd).toEqual(TARGETS.split(";"));
    expect(gpu.amd.toSorted()).toEqual(listedByBundler(file));
  });

  test.each([1, 3] as const)("version %i bundles are stepped over one by one", async (version) => {
    const one = compressed(version);
    const padded = Buffer.concat([one], Math.ceil(one.length / 4096) * 4096);
    expect((await audit(write("code.co", Buffer.concat([padded, padded, one])))).gpu).toMatchObject({
      amd: TARGETS.split(";"),
      units: 3,
    });
  });

  const mixed = linked(hipObject(TARGETS, ["--offload-compress"]), hipObject("gfx90a:xnack-;gfx942"), both);

  test("a library's units are judged one by one, and each vendor apart", async () => {
    const report = await audit(mixed, { gpu: "gfx90a,gfx942,9.0,gfx1100,gfx90a:xnack+" });
    expect(report.gpu).toMatchObject({
      machineCode: ["sm_80", "sm_90"],
      amd: ["gfx90a:xnack-", "gfx942"],
      partial: ["gfx1100"],
      units: 3,
    });
    expect(messagesOf(report)).toEqual([
      expect.stringContaining("on gfx1100"),
      expect.stringContaining("on gfx90a:xnack+"),
    ]);
  });

  test("the code is found without section headers", async () => {
    expect((await audit(withoutSectionHeaders(mixed))).gpu).toEqual((await audit(mixed)).gpu);
  });

  test("a bare code object for each processor that clang knows is named as clang names it", async () => {
    const known = execaSync(programs.clang, [
      "--target=amdgcn-amd-amdhsa",
      "--print-supported-cpus",
      "-nogpulib",
    ]).stderr.split(/\s+/);
    const plain = AMD_PROCESSORS.map(({ name }) => name).filter((name) => known.includes(name));
    const names = [...plain, "gfx90a:sramecc+:xnack-"];
    const folder = freshFolder();
    const source = write("empty.s", "");
    for (const name of names) {
      const flags = [
        "--target=amdgcn-amd-amdhsa",
        `-mcpu=${name}`,
        `-mcode-object-version=${name.endsWith("generic") ? 6 : 5}`,
      ];
      execaSync(programs.clang, [
        "--no-default-config",
        ...flags,
        "-c",
        source,
        "-o",
        join(folder, `${name}.hsaco`),
      ]);
      expect((await audit(join(folder, `${name}.hsaco`))).gpu.amd).toEqual([name]);
    }
    expect(plain.length).toBeGreaterThan(40);
  });
});
