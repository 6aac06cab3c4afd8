import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { environmentPrefix } from "../../../../scripts/environments.ts";
import { parseTargets } from "../../src/targets/parse-targets.ts";
import { programs } from "./programs.ts";
import { freshFolder, write } from "./workshop.ts";

export const nvcc = `${await environmentPrefix("cuda")}/bin/nvcc`;

let kernels = 0;

export function runNvcc(name: string, args: string[]): string {
  const output = join(freshFolder(), name);
  execaSync(nvcc, [
    "-ccbin",
    programs.gxx,
    "-Xcompiler",
    "-fPIC",
    "-Wno-deprecated-gpu-targets",
    ...args,
    "-o",
    output,
  ]);
  return output;
}

export function cudaSource(): string {
  return write("kernel.cu", `__global__ void scale${kernels++}(float *x) { x[threadIdx.x] *= 2; }`);
}

/** One translation unit, compiled for a target list. */
export function cudaObject(targets: string, flags: string[] = [], source = cudaSource()): string {
  return runNvcc("unit.o", ["-c", source, ...parseTargets(targets).flags, ...flags]);
}

/** Enough of HIP's header for clang to compile a kernel. */
const HIP_PRELUDE = `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);`;

export function hipObject(targets: string, flags: string[] = [], env: Record<string, string> = {}): string {
  const source = write(
    "kernel.hip",
    `${HIP_PRELUDE}\n__attribute__((global)) void scale${kernels++}(float *x) { *x *= 2; }`,
  );
  const output = join(dirname(source), "unit.o");
  const common = ["--no-default-config", "-x", "hip", "-nogpuinc", "-nogpulib", "-fPIC", "-c"];
  execaSync(programs.clang, [...common, ...parseTargets(targets).flags, ...flags, source, "-o", output], {
    env,
  });
  return output;
}
