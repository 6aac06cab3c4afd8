import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import ts from "typescript";
import { beforeAll, expect, test } from "vitest";

const root = join(import.meta.dirname, "../../..");
// Inside the workspace, where "tenspool" resolves to the built package and its declarations.
const folder = join(root, "examples/build/docs");
const pages = ["README.md", ...readdirSync(join(root, "docs")).map((page) => `docs/${page}`)].filter((page) =>
  page.endsWith(".md"),
);

/** A block that imports the runtime is a whole program. */
const examples = pages.flatMap((page) =>
  [
    ...readFileSync(join(root, page), "utf8").matchAll(
      /^```ts\n(import \* as tp from "tenspool";.*?)^```/gms,
    ),
  ].map(([, source], position) => ({ name: `${basename(page, ".md")}-${position + 1}`, source })),
);

beforeAll(() => {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const { name, source } of examples) {
    writeFileSync(join(folder, `${name}.mts`), source);
    writeFileSync(
      join(folder, `${name}.mjs`),
      ts.transpile(source, { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ESNext }),
    );
  }
});

test("the examples in the docs type-check against the published declarations", () => {
  expect(examples.length).toBeGreaterThan(10);
  const program = ts.createProgram(
    examples.map(({ name }) => join(folder, `${name}.mts`)),
    {
      strict: true,
      noEmit: true,
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.NodeNext,
      types: ["node"],
    },
  );
  const host = ts.createCompilerHost({});
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe("");
}, 120_000);

test("the examples in the docs run", async () => {
  const imports = examples.map(
    ({ name }) => `await import(${JSON.stringify(pathToFileURL(join(folder, `${name}.mjs`)))});`,
  );
  const { stderr, exitCode } = await execa("node", ["--input-type=module"], {
    input: imports.join("\n"),
    reject: false,
  });
  expect([stderr, exitCode]).toEqual(["", 0]);
}, 120_000);
