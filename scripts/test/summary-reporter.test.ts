import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchFolder, shellIn } from "./sandbox.ts";

const scratch = scratchFolder();
const PASSING = 'test("passes", () => {});';
const SKIPPING = 'test("skips", (context) => context.skip());';

test.each([
  [
    "a skip that needs hardware passes",
    "test/hardware/a.test.js",
    SKIPPING,
    "1 passed, 0 failed, 1 skipped",
    0,
  ],
  ["any other skip fails", "test/a.test.js", SKIPPING, "1 passed, 0 failed, 1 skipped", 1],
  [
    "a file that does not load counts as a failure",
    "test/a.test.js",
    "throw new Error();",
    "1 passed, 1 failed, 0 skipped",
    1,
  ],
])("%s", async (_, path, source, line, exitCode) => {
  const project = mkdtempSync(join(scratch, "project-"));
  const reporter = JSON.stringify(join(ROOT, "scripts/testing/summary-reporter.ts"));
  const files = {
    [path]: source,
    "b.test.js": PASSING,
    "vitest.config.mjs": `import { SummaryReporter } from ${reporter};
      export default { test: { globals: true, reporters: [new SummaryReporter()] } };`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  }
  const result = await shellIn(project)({ reject: false })`${join(ROOT, "node_modules/.bin/vitest")} run`;
  expect(result).toMatchObject({ stdout: line, exitCode });
});
