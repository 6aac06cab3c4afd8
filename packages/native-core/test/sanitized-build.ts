import { cp, mkdir, rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { environmentVariables } from "../../../scripts/environments.ts";

const CORE = fileURLToPath(new URL("..", import.meta.url));
const RUNTIME = join(CORE, "../runtime");
const BUILD = join(CORE, "build/sanitized");
/** A copy of the runtime package, in which "tenspool" names the copy and so loads the sanitized binaries. */
export const SANITIZED_PACKAGE = join(BUILD, "tenspool");

/** Builds the core a second time, and gives the variables under which Node can load it. */
export async function buildSanitized(): Promise<NodeJS.ProcessEnv> {
  const env = await environmentVariables("build");
  const run = execa({ env });
  await rm(SANITIZED_PACKAGE, { recursive: true, force: true });
  await run`cmake -S ${CORE} -B ${BUILD} -GNinja -DCMAKE_BUILD_TYPE=None -DTENSPOOL_SANITIZE=ON`;
  await run`cmake --build ${BUILD} --parallel ${availableParallelism()}`;
  await mkdir(join(SANITIZED_PACKAGE, "native"), { recursive: true });
  for (const binary of ["tenspool.node", "libtenspool.so"])
    await cp(join(BUILD, binary), join(SANITIZED_PACKAGE, "native", binary));
  for (const part of ["package.json", "dist", "test"])
    await cp(join(RUNTIME, part), join(SANITIZED_PACKAGE, part), { recursive: true });

  const pathOf = async (library) => (await run`${env.CXX} -print-file-name=${library}`).stdout;
  return {
    LD_PRELOAD: `${await pathOf("libasan.so")} ${await pathOf("libstdc++.so")}`,
    // Node keeps memory to the end on purpose.
    ASAN_OPTIONS: "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=5",
    UBSAN_OPTIONS: "print_stacktrace=1",
    TENSPOOL_DEVICE: "cpu:0",
    TENSPOOL_SIMD: "",
    TENSPOOL_THREADS: "3",
  };
}
