import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import type * as TypeScript from "typescript";

/** Whether `entry` reaches `target` through relative imports. */
export function importsFile(entry: string, target: string): boolean {
  // Loaded here, since most test runs never ask and it takes half a second.
  const { preProcessFile }: typeof TypeScript = createRequire(import.meta.url)("typescript");
  const reached = new Set([entry]);
  for (const file of reached) {
    for (const { fileName } of preProcessFile(readFileSync(file, "utf8")).importedFiles) {
      const imported = resolve(dirname(file), fileName);
      if (fileName.startsWith(".") && existsSync(imported)) reached.add(imported);
    }
  }
  return reached.has(target);
}
