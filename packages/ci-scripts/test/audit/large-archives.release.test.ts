import { copyFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { writeNpmTarball } from "../../src/archive/write-npm-tarball.ts";
import { audit } from "../../src/audit/audit.ts";
import { repair } from "../../src/repair/repair.ts";
import { outsideLibraries } from "../auditing/linked-project.ts";
import { strictZipMembers } from "../auditing/strict-zip.ts";
import { freshFolder, library, USES_LIBC, under, wheel } from "../auditing/workshop.ts";

const core = library("_core.so", USES_LIBC, outsideLibraries().linking);

/** A library padded with zeros, which take no room on disk. */
function padded(size: number): string {
  const file = join(freshFolder(), "libbig.so");
  copyFileSync(library("libbig.so"), file);
  truncateSync(file, size);
  return file;
}

test("a wheel that unpacks to 10 GB is audited in little memory, and repaired", async () => {
  const big = padded(5e9);
  const input = wheel("linux_x86_64", { "demo/a.so": big, "demo/b.so": big, ...under("demo", core) });
  const report = await audit(input);
  expect([report.unpackedSize > 1e10, report.binaries.length, report.external.length]).toEqual([true, 3, 2]);
  expect(process.resourceUsage().maxRSS * 1024).toBeLessThan(500e6);
  expect(strictZipMembers((await repair(input, { out: freshFolder() })).output)).toBe(9);
});

test("a repaired wheel may be larger than 4 GiB", async () => {
  const input = wheel("linux_x86_64", { "demo/a.so": padded(2 ** 32 + 1), ...under("demo", core) });
  const { output } = await repair(input, { out: freshFolder(), compressionLevel: 0 });
  expect([statSync(output).size > 2 ** 32, strictZipMembers(output)]).toEqual([true, 8]);
  rmSync(output);
});

test("a repaired wheel may have more than 65,535 members", async () => {
  const modules = Array.from({ length: 70_000 }, (_, index) => [
    `demo/m${index}.py`,
    { text: `x = ${index}` },
  ]);
  const input = wheel("linux_x86_64", { ...Object.fromEntries(modules), ...under("demo", core) });
  expect(strictZipMembers((await repair(input, { out: freshFolder() })).output)).toBe(70_007);
});

test("a tarball that would unpack past the default limit is refused", async () => {
  const output = join(freshFolder(), "big.tgz");
  const file = padded(16e9 + 1);
  await writeNpmTarball(output, [{ path: basename(file), file }], { compressionLevel: 1 });
  await expect(audit(output)).rejects.toThrow("it unpacks to more than the limit of 16 GB");
});
