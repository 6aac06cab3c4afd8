// The entry of `npm run bench`, which also installs the peers and times the auditor.
import { join } from "node:path";
import { environmentPrefix } from "../../scripts/environments.ts";
import { compareWithAuditwheel } from "../audit/compare.ts";
import { type BenchFlags, benchCommand, runBenchmarks } from "./command.ts";
import { WORKLOAD_NAMES } from "./workloads.ts";

await benchCommand([...WORKLOAD_NAMES, "audit"])
  .action(async (named: string[], flags: BenchFlags) => {
    const isWanted = (name: string): boolean => named.length === 0 || named.includes(name);
    const workloads = WORKLOAD_NAMES.filter(isWanted);
    if (workloads.length > 0) {
      const python = flags.python ?? (await defaultPython(flags.device));
      if (!(await runBenchmarks(workloads, { ...flags, python }))) process.exitCode = 1;
    }
    if (isWanted("audit") && !(await compareWithAuditwheel())) process.exitCode = 1;
  })
  .parseAsync();

/** The pinned peers are CPU builds. On a GPU, the ones that match its driver are the user's own. */
async function defaultPython(device: BenchFlags["device"]): Promise<string> {
  return device === "cuda" ? "python3" : join(await environmentPrefix("peers"), "bin", "python");
}
