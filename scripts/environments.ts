import { fileURLToPath } from "node:url";
import { installEnvironments } from "../packages/ci-scripts/src/toolchain/project-environments.ts";
import { activate } from "../packages/ci-scripts/src/toolchain/variables.ts";

const CONFIG = fileURLToPath(new URL("../tenspool-ci.yaml", import.meta.url));

/** The folder of the environment that toolchains/<name>.yaml pins. It is installed on first use. */
export async function environmentPrefix(name: string): Promise<string> {
  const [{ prefix }] = await installEnvironments([name], CONFIG);
  return prefix;
}

/** This process's variables with those environments in force: PATH, CMAKE_PREFIX_PATH, CC and so on. */
export async function environmentVariables(...names: string[]): Promise<NodeJS.ProcessEnv> {
  return activate(await installEnvironments(names, CONFIG), process.env);
}
