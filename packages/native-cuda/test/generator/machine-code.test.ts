import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ops } from "@tenspool/compiler";
import { expect, test } from "vitest";
import { environmentVariables } from "../../../../scripts/environments.ts";
import { temporaryFolder } from "../plugin/simulate.ts";
import { layout, stepsOf } from "./steps-of.ts";

const env = await environmentVariables("build", "cuda");

/** The instructions that move data to or from global and local memory, counted in a kernel's code for sm_90. */
function transfersOf([{ code }, ...others]) {
  expect(others).toEqual([]);
  const [source, cubin] = ["kernel.cu", "kernel.cubin"].map((name) => join(temporaryFolder(), name));
  writeFileSync(source, code);
  execFileSync(
    "nvcc",
    ["-ccbin", env.CXX, "-w", "--fmad=false", "-arch=sm_90", "-cubin", "-o", cubin, source],
    { env },
  );
  const listing = execFileSync("cuobjdump", ["-sass", cubin], { env, encoding: "utf8", maxBuffer: 1 << 26 });
  const counts = {};
  for (const [, name, wide = ""] of listing.matchAll(/ ((?:LD|ST)[GL]?)(?:\.E)?(\.128)?[ .]/g)) {
    counts[name + wide] = (counts[name + wide] ?? 0) + 1;
  }
  return counts;
}

test("a chain moves each operand once in 128-bit words, and once more for the tail", () => {
  const chain = (x, y) =>
    ops.add(ops.mul(ops.tanh(ops.add(ops.mul(x, y), 0.5)), ops.sigmoid(x)), ops.mul(y, y));
  const steps = stepsOf([layout([2 ** 26]), layout([2 ** 26])], chain);
  expect(transfersOf(steps)).toEqual({ "LDG.128": 2, "STG.128": 1, LDG: 2, STG: 1 });
});

test("softmax reads a row once, and holds it in registers", () => {
  const steps = stepsOf([layout([16384, 4096])], (x) => ops.softmax([x], { axis: -1 }));
  expect(transfersOf(steps)).toEqual({ "LDG.128": 4, "STG.128": 4 });
});

test("a batch reads its members where they were passed, without a copy in local memory", () => {
  const steps = stepsOf([layout([1000]), layout([70]), layout([9])], (...all) =>
    all.map((x) => ops.square(x)),
  );
  expect(transfersOf(steps)).toEqual({ "LDG.128": 1, "STG.128": 1, LDG: 1, STG: 1 });
});
