import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { environmentPrefix } from "../../scripts/environments.ts";

export const SAMPLE_NAMES = ["small", "llvm", "libtorch", "curand"] as const;
export type SampleName = (typeof SAMPLE_NAMES)[number];

export interface Sample {
  readonly wheel: string;
  /** Where its outside libraries are. */
  readonly libraryPath: string;
}

interface Contents {
  readonly libraries: readonly string[];
  readonly libraryPath: string;
}

/** Packs one of the benchmark's wheels in `folder`. */
export async function buildSample(name: SampleName, folder: string, python: string): Promise<Sample> {
  const { libraries, libraryPath } = await CONTENTS[name](folder);
  const tree = join(folder, "tree");
  const distInfo = join(tree, `${name}-1.0.dist-info`);
  for (const directory of [join(tree, name), distInfo]) mkdirSync(directory, { recursive: true });
  for (const library of libraries) copyFileSync(library, join(tree, name, basename(library)));
  writeFileSync(join(distInfo, "METADATA"), `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`);
  writeFileSync(
    join(distInfo, "WHEEL"),
    "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n",
  );
  await execa(python, ["-m", "wheel", "pack", tree, "--dest-dir", folder]);
  return { wheel: join(folder, `${name}-1.0-py3-none-linux_x86_64.whl`), libraryPath };
}

const CONTENTS: Record<SampleName, (folder: string) => Promise<Contents>> = {
  small: compileSmall,
  llvm: () => fromEnvironment("audit-clang", ["libLLVM.so.19.1", "libclang-cpp.so.19.1", "libclang.so.13"]),
  libtorch: () => fromEnvironment("peers", ["libtorch_cpu.so", "libtorch.so", "libc10.so"]),
  curand: () => fromEnvironment("audit-samples", ["libcurand.so.10"]),
};

async function fromEnvironment(environment: string, names: readonly string[]): Promise<Contents> {
  const libraryPath = join(await environmentPrefix(environment), "lib");
  return { libraries: names.map((name) => join(libraryPath, name)), libraryPath };
}

/** A module that needs one outside library, which needs another. */
async function compileSmall(folder: string): Promise<Contents> {
  const gcc = join(await environmentPrefix("build"), "bin", "x86_64-conda-linux-gnu-gcc");
  const sources = {
    "libleaf.so": "int puts(const char *); int leaf(void) { return puts(__func__); }",
    "libbranch.so": "int leaf(void); int branch(void) { return leaf(); }",
    "_core.so": "int branch(void); int core(void) { return branch(); }",
  };
  let previous: string[] = [];
  for (const [name, input] of Object.entries(sources)) {
    const flags = ["-shared", "-fPIC", `-Wl,-soname,${name}`, "-Wl,--no-as-needed", ...previous];
    await execa(gcc, [...flags, "-xc", "-", "-o", name], { input, cwd: folder });
    previous = [name];
  }
  return { libraries: [join(folder, "_core.so")], libraryPath: folder };
}
