import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

/** Runs an ES module in a new Node process, on the CPU, and gives what it prints as JSON. */
export async function runModule(source: string, env: NodeJS.ProcessEnv = {}) {
  const { stdout } = await execa(process.execPath, ["--input-type=module", "--eval", source], {
    cwd: PACKAGE,
    env: { TENSPOOL_DEVICE: "cpu", ...env },
  });
  return JSON.parse(stdout);
}

/** The scenario is sent as text, so it captures nothing. It gets the package, and `input`. */
export function inChild(scenario, { env = {}, input = null } = {}) {
  const call = `await (${scenario})(await import("tenspool"), ${JSON.stringify(input)})`;
  return runModule(`console.log(JSON.stringify(${call}));`, env);
}
