import type { Job } from "./job.ts";

/** Sums of float32 in different orders stay well within this. A wrong formula, or TF32, does not. */
export const TOLERANCE = 1e-4;

/** On a GPU, PyTorch's convolutions keep TF32's 11 bits, and `gpt` keeps bfloat16's 8. */
export function toleranceFor({ workload, device }: Pick<Job, "workload" | "device">): number {
  return device === "cuda" && (workload === "cnn" || workload === "gpt") ? 2 ** -7 : TOLERANCE;
}

/**
 * The largest difference between two results, as a share of the expected value plus the typical magnitude.
 * Infinite if their lengths differ or either holds a NaN.
 */
export function discrepancy(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (actual.length !== expected.length || expected.length === 0) return Infinity;
  let squares = 0;
  for (let index = 0; index < expected.length; index++) squares += expected[index] ** 2;
  const typical = Math.sqrt(squares / expected.length) || Number.MIN_VALUE;
  let worst = 0;
  for (let index = 0; index < expected.length; index++) {
    worst = Math.max(
      worst,
      Math.abs(actual[index] - expected[index]) / (Math.abs(expected[index]) + typical),
    );
  }
  return Number.isNaN(worst) ? Infinity : worst;
}
