import { defineConfig } from "vitest/config";
import { SHARED_OPTIONS } from "./scripts/testing/suites.ts";
import { SummaryReporter } from "./scripts/testing/summary-reporter.ts";

// These clone, build and train in earnest: each one wants the whole machine, for minutes.
export default defineConfig({
  test: {
    ...SHARED_OPTIONS,
    include: ["{packages/*,examples/*,benchmarks,scripts}/test/**/*.release.test.ts"],
    fileParallelism: false,
    testTimeout: 1_800_000,
    hookTimeout: 1_800_000,
    reporters: ["verbose", new SummaryReporter()],
  },
});
