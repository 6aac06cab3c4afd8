/** The names that `TORCH_CUDA_ARCH_LIST` accepts, in lower case, and the entries that each stands for. */
export const PYTORCH_NAMES: ReadonlyMap<string, readonly string[]> = new Map([
  ["kepler", ["3.5+ptx"]],
  ["kepler+tesla", ["3.7"]],
  ["maxwell", ["5.0", "5.2+ptx"]],
  ["maxwell+tegra", ["5.3"]],
  ["pascal", ["6.0", "6.1+ptx"]],
  ["volta", ["7.0+ptx"]],
  ["volta+tegra", ["7.2"]],
  ["turing", ["7.5+ptx"]],
  ["ampere", ["8.0", "8.6+ptx"]],
  ["ampere+tegra", ["8.7"]],
  ["ada", ["8.9+ptx"]],
  ["hopper", ["9.0+ptx"]],
  ["blackwell", ["10.0", "10.3", "12.0", "12.1+ptx"]],
  ["blackwell+tegra", ["11.0"]],
]);
