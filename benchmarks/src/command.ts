import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { dirname } from "node:path";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { execa } from "execa";
import { type Comparison, type Conditions, compare } from "./compare.ts";
import { contestantsFor } from "./contestants.ts";
import type { WorkloadName } from "./job.ts";
import { resultsTable } from "./results-table.ts";

export interface BenchFlags extends Conditions {
  readonly python?: string;
  readonly json: string;
}

export function benchCommand(workloads: readonly string[]): Command {
  const cores = availableParallelism();
  return new Command("bench")
    .description("Times Tenspool beside its peers, and checks that their results agree.")
    .addArgument(new Argument("[workloads...]", "default: all").choices(workloads))
    .addOption(new Option("--device <kind>").choices(["cpu", "cuda"]).default("cpu"))
    .option("--threads <count>", "for every contestant", wholeNumberUpTo(cores), cores)
    .option("--batches <count>", "the median of this many is reported", wholeNumberUpTo(1000), 7)
    .option("--batch-seconds <seconds>", "the least length of a batch", positiveNumber, 0.1)
    .option("--python <path>", "an interpreter that has PyTorch, JAX and Optax")
    .option("--json <file>", "where to write every timing", "dist/bench.json");
}

/** Prints the table and writes the JSON. False if a contestant failed or results disagree. */
export async function runBenchmarks(
  workloads: readonly WorkloadName[],
  { python = "python3", json, ...conditions }: BenchFlags,
): Promise<boolean> {
  const contestants = contestantsFor(conditions.device, python);
  const comparisons: Comparison[] = [];
  for (const workload of workloads) {
    console.error(`Timing ${workload}`);
    comparisons.push(await compare(workload, contestants, conditions));
  }

  const hardware = conditions.device === "cuda" ? await gpuName() : cpus()[0].model;
  console.log(`${hardware}, ${conditions.threads} threads, Node ${process.versions.node}`);
  console.log(resultsTable(comparisons, contestants));
  const problems = comparisons.flatMap(({ problems }) => problems);
  for (const problem of problems) console.error(problem);

  mkdirSync(dirname(json), { recursive: true });
  const report = { hardware, node: process.versions.node, ...conditions, comparisons };
  writeFileSync(json, `${JSON.stringify(report, null, 2)}\n`);
  console.log(`Every timing is in ${json}`);
  return problems.length === 0;
}

async function gpuName(): Promise<string> {
  const { stdout } = await execa({ reject: false })`nvidia-smi --id=0 --query-gpu=name --format=csv,noheader`;
  return stdout || "No NVIDIA GPU";
}

function wholeNumberUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a positive number.");
}
