import { fileURLToPath } from "node:url";

export const SIMULATOR = fileURLToPath(new URL("../build/simulator", import.meta.url));

export interface Machine {
  /** The settings of simulator/driver/pose.h. */
  readonly pose?: Readonly<Record<string, number>>;
  /** Which stand-ins are installed. */
  readonly libraries?: readonly ("nvrtc12" | "nvrtc13" | "cublaslt13")[];
}

/** Points the plugin at the simulator, and away from any real library and the user's kernel cache. */
export function simulatorVariables({ pose = {}, libraries = ["nvrtc13", "cublaslt13"] }: Machine = {}) {
  return {
    TENSPOOL_DEVICE: "cuda:0",
    TENSPOOL_CUDA_DRIVER: `${SIMULATOR}/libsimulated_driver.so`,
    TENSPOOL_CUDA_LIBRARIES: [SIMULATOR, ...libraries.map((name) => `${SIMULATOR}/${name}`)].join(":"),
    TENSPOOL_CACHE_BYTES: "0",
    TENSPOOL_SIMULATOR: Object.entries(pose)
      .map(([name, value]) => `${name}=${value}`)
      .join(" "),
  };
}
