import type { Reporter, TestModule, Vitest } from "vitest/node";

/** Closes a run with one plain line of counts, and fails it if a test that needs no hardware was skipped. */
export class SummaryReporter implements Reporter {
  readonly #notRun: readonly string[];
  #isFiltered = false;

  constructor(notRun: readonly string[] = []) {
    this.#notRun = notRun;
  }

  onInit({ config }: Vitest): void {
    this.#isFiltered = config.testNamePattern !== undefined;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const counts = { passed: 0, failed: 0, skipped: 0, pending: 0 };
    for (const module of modules) {
      const failedBefore = counts.failed;
      for (const test of module.children.allTests()) {
        const { state } = test.result();
        counts[state]++;
        if (state === "skipped" && module.ok() && !this.#isFiltered && !needsHardware(module)) {
          console.error(`Skipped, and not in a test/hardware folder: ${module.moduleId} > ${test.fullName}`);
          process.exitCode = 1;
        }
      }
      // A file that does not load, or whose set-up throws, has no failed test to show for it.
      if (!module.ok() && counts.failed === failedBefore) counts.failed++;
    }
    for (const suite of this.#notRun) console.log(`Not run: ${suite}`);
    console.log(
      `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped + counts.pending} skipped`,
    );
  }
}

function needsHardware({ moduleId }: TestModule): boolean {
  return moduleId.includes("/test/hardware/");
}
