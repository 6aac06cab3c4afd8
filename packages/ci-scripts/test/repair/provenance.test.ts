import { dirname } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findProvenance } from "../../src/repair/provenance.ts";
import { script } from "../auditing/workshop.ts";

const FILE = "/usr/lib/libyaml-0.so.2.0.9";
const { PATH } = process.env;
afterEach(() => vi.stubEnv("PATH", PATH));

// A machine has at most one of these programs, so each answers here from a script, in its own format.
test.each([
  [
    "dpkg-query",
    `[ $1 = --search ] && echo "libyaml-0-2:amd64: /lib/libyaml-0.so.2.0.9" && exit 1; printf 'libyaml-0-2:amd64\\t1:0.2.5-1+b1\\n'`,
    /^pkg:deb\/\w+\/libyaml-0-2@1:0.2.5-1%2Bb1$/,
  ],
  ["rpm", "printf 'libyaml\\t0.1.7-5.el8\\n'", /^pkg:rpm\/\w+\/libyaml@0.1.7-5.el8$/],
  ["apk", `echo "${FILE} is owned by yaml-libs-0.2.5-r2"`, /^pkg:apk\/\w+\/yaml-libs@0.2.5-r2$/],
])("%s's answer becomes a package URL", async (program, body, purl) => {
  vi.stubEnv("PATH", dirname(script(program, body)));
  expect((await findProvenance([FILE])).get(FILE)?.purl).toMatch(purl);
});

test("a file that no package owns is left out", async () => {
  vi.stubEnv("PATH", dirname(script("rpm", `echo "file ${FILE} is not owned by any package"; exit 1`)));
  expect((await findProvenance([FILE])).size).toBe(0);
});
