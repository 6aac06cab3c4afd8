import { defineConfig } from "vitest/config";
import { workspaceSuites } from "./scripts/testing/suites.ts";
import { SummaryReporter } from "./scripts/testing/summary-reporter.ts";

const { projects, notRun } = workspaceSuites();

export default defineConfig({
  test: { projects, maxWorkers: "100%", reporters: ["default", new SummaryReporter(notRun)] },
});
