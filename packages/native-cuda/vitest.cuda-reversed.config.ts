import { defineConfig } from "vitest/config";
import { simulatorVariables } from "./test/simulator-variables.ts";

// The kernel tests on a card that differs in every way: threads in the other order, wide warps, no cuBLASLt.
export default defineConfig({
  test: {
    name: "cuda-reversed",
    include: ["test/kernels/**/*.test.ts"],
    env: simulatorVariables({
      pose: { reverse: 1, warpSize: 64, multiprocessors: 4 },
      libraries: ["nvrtc13"],
    }),
  },
});
