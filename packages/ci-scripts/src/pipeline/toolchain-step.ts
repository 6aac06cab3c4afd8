import { createHash } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import type { Supervisor } from "../toolchain/program.ts";
import { type ProvisionedEnvironment, provision } from "../toolchain/provision.ts";
import { ensureSystemPackages } from "../toolchain/system-packages.ts";
import { activate, prepend } from "../toolchain/variables.ts";
import { layoutOf } from "./layout.ts";
import type { Plan } from "./plan.ts";
import { type Targets, targetVariables } from "./targets-step.ts";

export interface Toolchain {
  /** The whole environment of the project's commands. */
  readonly variables: NodeJS.ProcessEnv;
  /** Every pinned or system package, with its version. */
  readonly packages: readonly string[];
  /** The folders of the pinned libraries. */
  readonly libraryPath: readonly string[];
}

/** Installs what the plan needs, and works out the variables that the project's commands get. */
export async function prepareToolchain(
  plan: Plan,
  targets: Targets,
  supervisor: Supervisor,
): Promise<Toolchain> {
  const environments: ProvisionedEnvironment[] = [];
  for (const environment of plan.environments) environments.push(await provision(environment, supervisor));

  const variables: NodeJS.ProcessEnv = { CC: "cc", CXX: "c++", ...activate(environments, process.env) };
  Object.assign(variables, plan.settings.env, targetVariables(targets));
  const packages =
    plan.source === "conda"
      ? [...new Set(environments.flatMap(({ pins }) => pins))].sort()
      : await ensureSystemPackages(plan.settings.toolchain?.systemPackages ?? [], supervisor);

  // The parts' environments stay out, so that adding a part does not rebuild everything else.
  const partEnvironments = plan.parts.flatMap((part) => part.environments ?? []);
  const identity =
    plan.source === "conda"
      ? environments.filter(({ name }) => !partEnvironments.includes(name)).flatMap(({ pins }) => pins)
      : [...packages, await compilerVersion(variables)];

  return {
    packages,
    libraryPath: environments.map(({ prefix }) => join(prefix, "lib")),
    variables: {
      ...variables,
      PATH: prepend(join(plan.root, "node_modules", ".bin"), variables.PATH),
      TENSPOOL_CI_OUT: layoutOf(plan.root).out,
      TENSPOOL_CI_PARTS: plan.parts.map(({ name }) => name).join(","),
      TENSPOOL_CI_TOOLCHAIN: `${plan.source}-${digest(identity)}`,
    },
  };
}

async function compilerVersion(variables: NodeJS.ProcessEnv): Promise<string> {
  // Through the shell, since CXX may be several words: "ccache g++".
  const { stdout } = await execa("/bin/sh", ["-c", "$CXX --version"], { env: variables, reject: false });
  return stdout;
}

function digest(lines: readonly string[]): string {
  return createHash("sha256").update(lines.join("\n")).digest("hex").slice(0, 12);
}
