import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { ArchiveEntry } from "../archive/entry.ts";
import { newEntry } from "../archive/new-entry.ts";
import { isLeaked } from "../linking/search-path.ts";
import { compareVersions } from "../version-order.ts";
import { changesAnything, type Edit } from "./plan.ts";
import { RepairError } from "./repair-error.ts";
import { runTool } from "./run-tool.ts";

export interface PatcherOptions {
  readonly patchelf: string;
  /** The strip program, if binaries are to be stripped. */
  readonly strip?: string;
  readonly scratch: string;
}

/** Older releases lose some of the changes that are asked for in one call. */
const COMBINES_OPTIONS_FROM = "0.14.5";

/** Applies edits to copies of binaries, with patchelf and strip. Neither program runs what it edits. */
export class Patcher {
  readonly #options: PatcherOptions;
  #version?: Promise<string>;

  constructor(options: PatcherOptions) {
    this.#options = options;
  }

  changes(edit: Edit): boolean {
    return this.#options.strip !== undefined || changesAnything(edit);
  }

  /** Gives the edited copy, under its new path. */
  async apply(edit: Edit, original: ArchiveEntry): Promise<ArchiveEntry> {
    const { patchelf, strip, scratch } = this.#options;
    const file = resolve(scratch, randomUUID());
    await writeFile(file, original.chunks());
    // strip undoes the layout that patchelf makes, so it has to come before.
    if (strip) await run(strip, ["--strip-all", file], edit);
    if (changesAnything(edit)) {
      this.#version ??= run(patchelf, ["--version"], edit);
      const version = /\d+(\.\d+)+/.exec(await this.#version)?.[0] ?? "0";
      const { before, together } = patchelfSteps(edit);
      const calls = compareVersions(version, COMBINES_OPTIONS_FROM) >= 0 ? [together.flat()] : together;
      for (const args of [...before, ...calls]) await run(patchelf, [...args, file], edit);
    }
    return newEntry({ path: edit.path, file, mode: original.mode });
  }
}

function patchelfSteps({ node, soname, renamed, unlinked, searchPath }: Edit): {
  before: string[][];
  together: string[][];
} {
  const { rpath, runpath } = node.binary;
  const before: string[][] = [];
  const together = [
    soname === undefined ? [] : ["--set-soname", soname],
    [...renamed].flatMap(([from, to]) => ["--replace-needed", from, to]),
    unlinked.flatMap((name) => ["--remove-needed", name]),
  ];
  if (searchPath?.length === 0) {
    // Removing a path leaves its text in the file, and setting one overwrites it.
    if ([...rpath, ...runpath].some(isLeaked)) before.push(["--set-rpath", ""]);
    together.push(["--remove-rpath"]);
  } else if (searchPath) {
    if (rpath.length > 0 && runpath.length > 0) before.push(["--remove-rpath"]);
    // RPATH, unlike RUNPATH, is not overridden by LD_LIBRARY_PATH, and also serves the libraries below.
    together.push(["--force-rpath", "--set-rpath", searchPath.join(":")]);
  }
  return { before, together: together.filter((args) => args.length > 0) };
}

async function run(program: string, args: readonly string[], { node }: Edit): Promise<string> {
  try {
    return await runTool(program, args);
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    throw new RepairError(
      code === "ENOENT"
        ? `Cannot change ${node.path}: ${program} was not found. Install it from your system's packages or conda-forge.`
        : `${program} failed on ${node.path}: ${stderr?.trim() || message}`,
    );
  }
}
