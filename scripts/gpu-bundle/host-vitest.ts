// The Vitest config on the GPU host, where the suites import the installed packages.
import { defineConfig } from "vitest/config";
import { SummaryReporter } from "../testing/summary-reporter.ts";

export default defineConfig({
  test: {
    include: ["packages/runtime/test/device/**/*.test.ts", "packages/native-cuda/test/hardware/**/*.test.ts"],
    testTimeout: 120_000,
    reporters: ["default", new SummaryReporter()],
  },
});
