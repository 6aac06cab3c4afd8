import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { environmentPrefix, environmentVariables } from "../../../../scripts/environments.ts";
import { PACKAGE } from "./simulate.ts";

const PLUGIN = join(PACKAGE, "../runtime/native/libtenspool_cuda.so");
const env = await environmentVariables("build", "cuda");

function run(program, ...args) {
  return execFileSync(program, args, { env, encoding: "utf8" });
}

function exportsOf(library) {
  const lines = run("x86_64-conda-linux-gnu-nm", "--dynamic", "--defined-only", "--just-symbols", library);
  return lines
    .trim()
    .split("\n")
    .map((line) => line.split("@")[0]);
}

test("the plugin exports its entry alone, and needs only the C library", () => {
  expect(exportsOf(PLUGIN)).toEqual(["tsp_plugin_entry"]);
  expect(run("patchelf", "--print-rpath", PLUGIN).trim()).toBe("");
  const needed = run("patchelf", "--print-needed", PLUGIN).trim().split("\n");
  expect(needed.filter((name) => !/^(libc|libm|libdl|libpthread|ld-linux-x86-64)\.so/.test(name))).toEqual(
    [],
  );
});

test("every function that it looks up in the driver is one that NVIDIA's library exports", async () => {
  const names = readFileSync(PLUGIN, "latin1").match(/(?<=\0)cu[A-Z][a-z]\w+(?=\0)/g);
  expect(names).toContain("cuMemAlloc_v2");
  const stub = join(await environmentPrefix("cuda"), "targets/x86_64-linux/lib/stubs/libcuda.so");
  expect(exportsOf(stub)).toEqual(expect.arrayContaining(names));
});

test("NVIDIA's tools find the built-in kernels, none of which spills to local memory", () => {
  const kernels = [
    ...run("cuobjdump", "-res-usage", PLUGIN).matchAll(/Function (\w+):\s+REG:\d+ STACK:(\d+)/g),
  ];
  expect(kernels.length).toBeGreaterThan(50);
  expect(kernels.filter(([, , stack]) => stack !== "0").map(([, name]) => name)).toEqual([]);
});
