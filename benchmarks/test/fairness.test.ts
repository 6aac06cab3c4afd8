import { expect, test } from "vitest";
import { discrepancy, TOLERANCE } from "../src/agreement.ts";
import { workerVariables } from "../src/contestants.ts";

test("rounding agrees; one wrong value, a NaN or a missing value does not", () => {
  expect(discrepancy([1.000001, 1e-7, -2], [1, 0, -2])).toBeLessThan(TOLERANCE);
  expect(discrepancy([1, 0.001, -2], [1, 0, -2])).toBeGreaterThan(TOLERANCE);
  expect(discrepancy([Number.NaN, 0], [1, 0])).toBe(Infinity);
  expect(discrepancy([1], [1, 0])).toBe(Infinity);
});

test("a worker inherits no kernel choice or thread count", () => {
  const inherited = {
    HOME: "/home/a",
    OPENBLAS_CORETYPE: "Haswell",
    OPENBLAS_L2_SIZE: "512",
    OMP_NUM_THREADS: "9",
  };
  expect(workerVariables(inherited, 2)).toEqual({
    HOME: "/home/a",
    TENSPOOL_THREADS: "2",
    OMP_NUM_THREADS: "2",
    MKL_NUM_THREADS: "2",
    OPENBLAS_NUM_THREADS: "2",
  });
});
