import * as tp from "tenspool";

/** Makes a real card the default device, if there is one. */
export function useRealCard(): boolean {
  const found = !process.env.TENSPOOL_CUDA_DRIVER?.includes("simulated") && tp.devices().includes("cuda:0");
  if (found && !tp.defaultDevice().startsWith("cuda")) tp.setDefaultDevice("cuda:0");
  return found;
}
