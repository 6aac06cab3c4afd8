// The entry for a host that has its own Python peers and no checkout: the GPU bundle's.
import { type BenchFlags, benchCommand, runBenchmarks } from "./command.ts";
import type { WorkloadName } from "./job.ts";
import { WORKLOAD_NAMES } from "./workloads.ts";

await benchCommand(WORKLOAD_NAMES)
  .action(async (named: WorkloadName[], flags: BenchFlags) => {
    if (!(await runBenchmarks(named.length > 0 ? named : WORKLOAD_NAMES, flags))) process.exitCode = 1;
  })
  .parseAsync();
