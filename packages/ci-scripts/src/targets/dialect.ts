export const DIALECTS = ["tensorflow", "pytorch", "cmake", "nvcc"] as const;

/** Whose spelling a target list is in. The same text means different things to these tools. */
export type Dialect = (typeof DIALECTS)[number];

export const DIALECT_TITLES: Readonly<Record<Dialect, string>> = {
  tensorflow: "TensorFlow",
  pytorch: "PyTorch",
  cmake: "CMake",
  nvcc: "nvcc",
};
