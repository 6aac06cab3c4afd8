import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";
import { environmentPrefix } from "../../../scripts/environments.ts";
import { samplePrograms } from "./sample-programs.ts";

test("under QuickJS the compiler gives the same programs as under Node", async () => {
  const { output } = await build({
    input: fileURLToPath(new URL("sample-programs.ts", import.meta.url)),
    platform: "neutral",
    output: { format: "iife", name: "samples" },
    write: false,
  });
  const folder = await mkdtemp(join(tmpdir(), "tenspool-quickjs-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "main.js"), `${output[0].code}\nprint(samples.samplePrograms());`);
  const { stdout } = await execa(`${await environmentPrefix("quickjs")}/bin/qjs`, [join(folder, "main.js")]);
  expect(JSON.parse(stdout)).toEqual(JSON.parse(samplePrograms()));
});
