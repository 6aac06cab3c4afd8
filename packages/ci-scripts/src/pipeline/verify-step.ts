import { statSync } from "node:fs";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { z } from "zod";
import { safeMemberPath } from "../archive/member-path.ts";
import { commandList } from "../config/settings.ts";
import { CheckError, messageOf } from "../errors.ts";
import { runProgram, runShell, type Supervisor } from "../toolchain/program.ts";
import type { Plan } from "./plan.ts";
import { identityFile, readPackageJson } from "./release-identity.ts";

/** Installs the tarballs as a user would, in an empty project outside the checkout, and runs `verify` there. */
export async function verifyPackages(
  plan: Plan,
  tarballs: readonly string[],
  supervisor: Supervisor,
): Promise<void> {
  const { verify } = plan.settings;
  const { run, files } =
    typeof verify === "object" && "run" in verify ? verify : { run: verify, files: undefined };
  const commands = commandList(run);

  const project = await mkdtemp(join(tmpdir(), "tenspool-ci-verify-"));
  try {
    for (const file of files ?? filesNamedIn(commands, plan.root))
      await copyFromProject(plan.root, file, project);
    // Its type decides how the copied scripts load, so it follows the project that they came from.
    const { type } = await readPackageJson(identityFile(plan), z.object({ type: z.string().optional() }));
    await writeFile(join(project, "package.json"), JSON.stringify({ private: true, type }));
    const options = { ...supervisor, cwd: project, variables: userVariables(project) };
    const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=warn"];
    await runProgram("npm", ["install", ...flags, "--prefix", project, ...tarballs], options);
    for (const command of commands) await runShell(command, options);
  } finally {
    await rm(project, { recursive: true, force: true });
  }
}

function filesNamedIn(commands: readonly string[], root: string): string[] {
  return commands
    .flatMap((command) => command.split(/[\s"';]+/))
    .filter(
      (word) => !isAbsolute(word) && statSync(resolve(root, word), { throwIfNoEntry: false })?.isFile(),
    );
}

async function copyFromProject(root: string, path: string, project: string): Promise<void> {
  try {
    await cp(join(root, path), join(project, safeMemberPath(path)), { recursive: true, dereference: true });
  } catch (error) {
    throw new CheckError(`Cannot copy ${path} into the empty project: ${messageOf(error)}.`);
  }
}

/** No toolchain, and none of the ways in which the checkout could stand in for a file that a package lacks. */
function userVariables(project: string): NodeJS.ProcessEnv {
  const { PATH = "", NODE_PATH: _, ...inherited } = process.env;
  const bin = join("node_modules", ".bin");
  const elsewhere = PATH.split(delimiter).filter((folder) => !folder.endsWith(bin));
  return { ...inherited, PATH: [join(project, bin), ...elsewhere].join(delimiter) };
}
