import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomInt, randomLcg, randomNormal } from "d3-random";
import type { ArrayFile, Job, WorkloadName } from "./job.ts";

/** Normal values with that deviation, or labels below `classes`. */
type Input = { readonly shape: number[] } & ({ readonly deviation: number } | { readonly classes: number });

const normal = (...shape: number[]): Input => ({ shape, deviation: 1 });
const pair = (...shape: number[]): Record<string, Input> => ({ x: normal(...shape), y: normal(...shape) });

const WORKLOADS: Record<WorkloadName, (gpu: boolean) => Record<string, Input>> = {
  dispatch: () => pair(256),
  chain: (gpu) => pair(gpu ? 2 ** 26 : 2 ** 22),
  softmax: (gpu) => ({ x: gpu ? normal(16384, 4096) : normal(2048, 1024) }),
  matmul: (gpu) => (gpu ? pair(8192, 8192) : pair(1024, 1024)),
  mlp: () => ({
    x: normal(128, 784),
    labels: { shape: [128], classes: 10 },
    ...linear(0, 784, 256),
    ...linear(2, 256, 256),
    ...linear(4, 256, 10),
  }),
  start: () => pair(64, 64),
};

export const WORKLOAD_NAMES = Object.keys(WORKLOADS) as WorkloadName[];

/** Writes the seeded inputs that every contestant reads. */
export function writeInputs(name: WorkloadName, device: Job["device"], folder: string): Job["inputs"] {
  const source = randomLcg(1);
  const entries = Object.entries(WORKLOADS[name](device === "cuda")).map(
    ([key, input]): [string, ArrayFile] => {
      const size = input.shape.reduce((product, length) => product * length, 1);
      const [values, draw, dtype] =
        "classes" in input
          ? ([new Int32Array(size), randomInt.source(source)(input.classes), "int32"] as const)
          : ([new Float32Array(size), randomNormal.source(source)(0, input.deviation), "float32"] as const);
      for (let index = 0; index < size; index++) values[index] = draw();
      const path = join(folder, `${key}.bin`);
      writeFileSync(path, values);
      return [key, { path, shape: input.shape, dtype }];
    },
  );
  return Object.fromEntries(entries);
}

/** Named and laid out as in the state dict of a PyTorch `Sequential`. */
function linear(position: number, inputs: number, outputs: number): Record<string, Input> {
  const deviation = inputs ** -0.5;
  return {
    [`${position}.weight`]: { shape: [outputs, inputs], deviation },
    [`${position}.bias`]: { shape: [outputs], deviation },
  };
}
