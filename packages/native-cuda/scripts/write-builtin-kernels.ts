// Writes the kernels of the eager catalogue into a folder: kernels.cu for nvcc, and digests.inc for the plugin.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { backendFor, compile, singleOpGraph } from "@tenspool/compiler";
import { eagerCalls } from "./eager-catalogue.ts";

const traits = { dialect: "gpu", name: "any NVIDIA card", warpSize: 32, multiprocessors: 132 };
const backend = backendFor(traits);

const sources = new Map<string, string>();
for (const { op, inputs, attrs } of eagerCalls) {
  for (const { code } of compile(singleOpGraph(op, inputs, attrs), inputs, backend).stretches[0].steps) {
    if (code !== "") sources.set(createHash("sha256").update(code).digest("hex"), code);
  }
}

const digests = [...sources.keys()].sort();
const units = digests.map((digest, position) => {
  const name = `tenspool_${digest.slice(0, 16)}`;
  return `namespace unit${position} {\n#define tenspool_kernel ${name}\n${sources.get(digest)}#undef tenspool_kernel\n}\n`;
});

const [folder] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
writeIfChanged(join(folder, "kernels.cu"), units.join("\n"));
writeIfChanged(join(folder, "digests.inc"), digests.map((digest) => `"${digest}",\n`).join(""));

function writeIfChanged(path: string, text: string): void {
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}
