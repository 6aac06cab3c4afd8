// Writes the licences of the npm packages that the working directory's bundle holds, beside that bundle.
// Arguments name further notices, for material that did not come through npm.
import { appendFileSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type RolldownOptions } from "rolldown";
import license from "rollup-plugin-license";

const PERMISSIVE = ["MIT", "ISC", "0BSD", "BSD-2-Clause", "BSD-3-Clause", "Apache-2.0", "BlueOak-1.0.0"];

const OUTPUT = resolve("dist", "THIRD_PARTY_NOTICES.txt");

const configs: { default: RolldownOptions[] } = await import(pathToFileURL("rolldown.config.ts").href);
const notices = license({
  thirdParty: {
    output: OUTPUT,
    multipleVersions: true,
    allow: { test: `(${PERMISSIVE.join(" OR ")})`, failOnUnlicensed: true, failOnViolation: true },
  },
});
await build({ ...configs.default[0], output: {}, plugins: [notices], write: false });
for (const file of process.argv.slice(2)) appendFileSync(OUTPUT, `\n\n---\n\n${readFileSync(file, "utf8")}`);
