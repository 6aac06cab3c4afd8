import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { environmentPrefix, environmentVariables } from "../../../../scripts/environments.ts";
import { SIMULATOR, simulatorVariables } from "../simulator-variables.ts";

const folder = mkdtempSync(join(tmpdir(), "tenspool-simulator-"));
const client = join(folder, "client");
afterAll(() => rmSync(folder, { recursive: true }));

beforeAll(async () => {
  const env = await environmentVariables("build");
  const headers = join(await environmentPrefix("cuda"), "targets/x86_64-linux/include");
  const libraries = [`${SIMULATOR}/libsimulated_driver.so`, `${SIMULATOR}/nvrtc13/libnvrtc.so.13`];
  const source = join(import.meta.dirname, "client.cc");
  execFileSync(env.CXX, [source, `-I${headers}`, ...libraries, `-Wl,-rpath,${SIMULATOR}`, "-o", client], {
    env,
  });
});

function run(mistake, body, pose = {}) {
  const kernel = `extern "C" __global__ void __launch_bounds__(64) tenspool_kernel(const Parameters p) { ${body} }`;
  const { stdout, stderr, signal } = spawnSync(client, [mistake, kernel], {
    env: simulatorVariables({ pose: { capability: 90, ...pose } }),
    encoding: "utf8",
  });
  return signal ?? (stdout || stderr).trim();
}

const [illegalAddress, misalignedAddress] = ["700 0", "716 0"];

test.each([
  ["none", "0 7"],
  ["no wait", "0 0"],
  ["no context", "simulator: the thread has no current context"],
  ["other context", "simulator: a handle belongs to another card than the current one"],
  ["long fill", "simulator: a span is not within one allocation of the current card"],
  ["allocation in a capture", "simulator: cuMemAlloc_v2 is illegal during a capture"],
  ["tall grid", "simulator: a grid is too large"],
  ["wide block", "simulator: a block is too large"],
  ["early unload", "simulator: a handle is null, destroyed or of another type"],
  ["early free", illegalAddress],
  ["host pointer", illegalAddress],
  ["other card's memory", illegalAddress],
  ["read on the host", "SIGSEGV"],
])("a caller's mistake: %s", (mistake, outcome) => {
  expect(run(mistake, "p.data[threadIdx.x] = 7;")).toBe(outcome);
});

test.each([
  ["a read past the end", "p.data[0] = p.data[threadIdx.x + 1];", illegalAddress],
  ["a write before the start", "p.data[(int)threadIdx.x - 1] = 1;", illegalAddress],
  [
    "a misaligned word",
    "struct alignas(16) Word { float x[4]; }; const Word word = *(Word*)(p.data + 2); p.data[0] = word.x[1];",
    misalignedAddress,
  ],
  [
    "shared memory that was never written",
    "__shared__ float s[64]; s[1] = 1; p.data[0] = s[threadIdx.x | 2];",
    "0 -nan",
  ],
  [
    "a barrier for some",
    "if (threadIdx.x < 32) __syncthreads();",
    "simulator: only part of a block reached a barrier",
  ],
  [
    "a shuffle for some",
    "if (threadIdx.x < 16) p.data[0] = __shfl_xor_sync(~0u, 1, 1);",
    "simulator: only part of a warp reached a shuffle",
  ],
  ["what only the host's compiler takes", "p.data[0] = __builtin_ia32_rdtsc();", "not compiled"],
])("a kernel's mistake: %s", (_, body, outcome) => {
  expect(run("none", body)).toBe(outcome);
});

test("one of the two thread orders shows a missing barrier", () => {
  const body = (barrier) =>
    `__shared__ float s[64]; s[threadIdx.x] = 5; ${barrier} if (threadIdx.x == 63) p.data[0] = s[0];`;
  const outcomes = (barrier) => [0, 1].map((reverse) => run("none", body(barrier), { reverse }));
  expect([outcomes(""), outcomes("__syncthreads();")]).toEqual([
    ["0 5", "0 -nan"],
    ["0 5", "0 5"],
  ]);
});
