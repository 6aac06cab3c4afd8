import { mkdir } from "node:fs/promises";
import { commandList } from "../config/settings.ts";
import { namesIn } from "../targets/target-set.ts";
import { withFolderLock } from "../toolchain/folder-lock.ts";
import { runShell } from "../toolchain/program.ts";
import { layoutOf } from "./layout.ts";
import type { Plan } from "./plan.ts";
import { type Observer, StepRunner } from "./step-runner.ts";
import { checkTargets, type Targets } from "./targets-step.ts";
import { prepareToolchain, type Toolchain } from "./toolchain-step.ts";

export interface RunOptions {
  readonly observer?: Observer;
  /** Aborting it stops every program that the run started. */
  readonly signal?: AbortSignal;
}

/** A built project: what the later steps start from. */
export interface Build {
  readonly plan: Plan;
  readonly targets: Targets;
  readonly toolchain: Toolchain;
  readonly steps: StepRunner;
}

/** The pipeline up to its build step. */
export async function buildProject(plan: Plan, options: RunOptions = {}): Promise<void> {
  await withBuild(plan, options, async () => {});
}

/** Builds, then goes on with `rest`. A second run in the same project waits until both are done. */
export function withBuild<T>(
  plan: Plan,
  options: RunOptions,
  rest: (build: Build) => Promise<T>,
): Promise<T> {
  const supervisor = {
    signal: options.signal,
    write: (text: string) => options.observer?.note?.(text.trimEnd()),
  };
  return withFolderLock(layoutOf(plan.root).own, supervisor, async () =>
    rest(await runBuildSteps(plan, options)),
  );
}

async function runBuildSteps(plan: Plan, { observer = {}, signal }: RunOptions): Promise<Build> {
  for (const note of plan.notes) observer.note?.(note);
  const layout = layoutOf(plan.root);
  await mkdir(layout.out, { recursive: true });
  const steps = new StepRunner(layout.logs, observer, signal);

  const targets = await steps.run(
    "targets",
    () => checkTargets(plan),
    ({ cuda, rocm }) => [cuda, rocm].flatMap((set) => (set ? namesIn(set) : [])).join(" "),
  );
  for (const warning of targets.warnings) observer.note?.(warning);
  const toolchain = await steps.run(
    "toolchain",
    (supervisor) => prepareToolchain(plan, targets, supervisor),
    () => plan.environments.map(({ name }) => name).join(", ") || "system",
  );
  const build = { plan, targets, toolchain, steps };
  await runCommands(build, "build");
  return build;
}

/** One step for the project's own commands of that kind, then one for each part's. */
export async function runCommands({ plan, toolchain, steps }: Build, kind: "build" | "test"): Promise<void> {
  const groups = [
    { step: kind, lines: commandList(plan.settings[kind]) },
    ...plan.parts.map((part) => ({ step: `${kind} ${part.name}`, lines: commandList(part[kind]) })),
  ];
  for (const { step, lines } of groups.filter(({ lines }) => lines.length > 0)) {
    await steps.run(step, async (supervisor) => {
      for (const line of lines)
        await runShell(line, { ...supervisor, cwd: plan.root, variables: toolchain.variables });
    });
  }
}
