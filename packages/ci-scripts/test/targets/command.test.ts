import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.ts";
import { cudaToolkit } from "../../src/targets/cuda-releases.ts";
import { queryNvcc } from "../../src/targets/local-tools.ts";
import { parseTargets } from "../../src/targets/parse-targets.ts";
import { namesIn } from "../../src/targets/target-set.ts";
import { cli } from "../auditing/cli.ts";
import { cudaSource, nvcc, runNvcc } from "../auditing/gpu-workshop.ts";
import { script } from "../auditing/workshop.ts";

const targets = (args: string[], env?: Record<string, string>) => cli(["targets", ...args], env);

test("--json prints one document", async () => {
  const { stdout, exitCode } = await targets(["9.0a;8.0+PTX;gfx942", "--cuda", "12.8", "--json"]);
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    dialect: "pytorch",
    cuda: "12.8",
    machineCode: ["sm_80", "sm_90a"],
    ptx: ["compute_80"],
    amd: ["gfx942"],
    flags: [
      "-gencode=arch=compute_80,code=sm_80",
      "-gencode=arch=compute_90a,code=sm_90a",
      "-gencode=arch=compute_80,code=compute_80",
      "--offload-arch=gfx942",
    ],
  });
});

test("the text says which dialect was read, and shows the others", async () => {
  expect((await targets(["80-real;90"])).stdout.split("\n")).toEqual([
    "Read in CMake's spelling, not checked against a toolkit.",
    "",
    "Machine code  sm_80 sm_90",
    "PTX           compute_90",
    "",
    "TensorFlow    sm_80,compute_90",
    "PyTorch       8.0;9.0+PTX",
    "CMake         80-real;90",
    "nvcc          -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90",
  ]);
});

test("nvcc's flags need no quoting, and a translation that adds code says so", async () => {
  const result = await targets(["-gencode", "arch=compute_80,code=compute_80", "--to", "pytorch"]);
  expect(result).toMatchObject({
    stdout: "8.0+PTX",
    stderr: "warning: PyTorch cannot ask for PTX alone, so this list adds sm_80.",
  });
});

test("a bad list exits with 1, and bad usage with 2", async () => {
  const invalid = await targets(["8.0a,9.0f", "--json"]);
  expect(invalid.exitCode).toBe(1);
  expect(JSON.parse(invalid.stdout).faults).toMatchObject([
    { entry: "8.0a", suggestion: "8.0" },
    { entry: "9.0f" },
  ]);
  for (const args of [
    [],
    ["8.0", "--dailect", "cmake"],
    ["8.0", "--cuda", "new"],
    ["8.0", "--nvcc", "/no/nvcc"],
  ]) {
    expect((await targets(args)).exitCode, args.join(" ")).toBe(2);
  }
});

describe("environment variables", () => {
  test("are read in their own tool's spelling, one vendor beside the other", async () => {
    const env = { TORCH_CUDA_ARCH_LIST: "8.0", CUDAARCHS: "80-real", PYTORCH_ROCM_ARCH: "gfx942" };
    expect((await targets(["--to", "cmake"], env)).stdout).toBe("80-real;gfx942");
  });

  test("must agree, unless --dialect picks one", async () => {
    const env = { TF_CUDA_COMPUTE_CAPABILITIES: "8.0", TORCH_CUDA_ARCH_LIST: "8.0" };
    expect((await targets([], env)).stderr).toContain(
      "TF_CUDA_COMPUTE_CAPABILITIES and TORCH_CUDA_ARCH_LIST name different targets",
    );
    expect((await targets(["--dialect", "tensorflow", "--to", "cmake"], env)).stdout).toBe("80");
  });

  test("are named in their faults", async () => {
    const { stderr } = await targets([], { CUDAARCHS: "8.0", GPU_TARGETS: "gfx9" });
    expect(stderr).toMatch(/CUDAARCHS: "8.0" .*\n {2}GPU_TARGETS: "gfx9" /);
  });
});

test("native is the cards that nvidia-smi and rocminfo report", async () => {
  const smi = script("nvidia-smi", "printf '9.0\\n8.6\\n9.0\\n'");
  const rocminfo = script(
    "rocminfo",
    "printf '  Name:    AMD EPYC\\n  Name:    gfx90a  \\n    Name: amdgcn-amd-amdhsa--gfx90a:xnack-\\n'",
  );
  const env = { PATH: `${dirname(smi)}:${dirname(rocminfo)}` };
  expect((await targets(["native", "--to", "cmake"], env)).stdout).toBe("86-real;90-real;gfx90a");
  expect((await targets(["native", "--dialect", "pytorch", "--to", "pytorch"], env)).stdout).toBe(
    "8.6;9.0+PTX;gfx90a",
  );
  expect(await targets(["native"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("needs a GPU"),
  });
});

describe("against the real nvcc", () => {
  test("the table lists what it lists", async () => {
    expect(await queryNvcc(nvcc)).toEqual(cudaToolkit("12.9"));
  });

  test("the one on PATH is asked, unless --cuda says otherwise", async () => {
    const env = { PATH: dirname(nvcc) };
    expect((await targets(["8.8"], env)).stderr).toContain("needs CUDA 13.0 or later, and this is 12.9");
    expect((await targets(["8.8", "--cuda", "none"], env)).exitCode).toBe(0);
  });

  test.each(["-arch=sm_90a", "-arch=all-major", "-gencode=arch=compute_100f,code=[sm_103,compute_100f]"])(
    "%s is read as what it builds",
    async (flag) => {
      const { gpu } = await audit(runNvcc("code.fatbin", ["-fatbin", flag, cudaSource()]));
      expect(namesIn(parseTargets(flag, { cuda: "12.9" }))).toEqual(namesIn(gpu));
    },
  );
});
