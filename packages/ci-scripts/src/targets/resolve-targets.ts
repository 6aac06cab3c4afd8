import { cudaToolkit } from "./cuda-releases.ts";
import type { Dialect } from "./dialect.ts";
import { parseTargetVariables, targetVariables } from "./environment-targets.ts";
import { detectLocalCards, queryNvcc } from "./local-tools.ts";
import { parseTargets, type TargetList } from "./parse-targets.ts";

export interface ResolveTargetsOptions {
  readonly dialect?: Dialect;
  /** A toolkit version to check against, or `none`. By default the nvcc at hand is asked, if there is one. */
  readonly cuda?: string;
  /** The nvcc to ask. */
  readonly nvcc?: string;
}

export interface ResolvedTargets extends TargetList {
  /** The version of the toolkit that the list was checked against. */
  readonly cuda: string | null;
  /** The environment variables that the list came from. */
  readonly variables: readonly string[];
}

/** `parseTargets` on this machine: with no list it reads the environment, and it asks nvcc and the cards. */
export async function resolveTargets(
  list?: string,
  options: ResolveTargetsOptions = {},
): Promise<ResolvedTargets> {
  const settings = list === undefined ? targetVariables(process.env, options.dialect) : [];
  const text = list ?? settings.map(({ value }) => value).join(" ");
  const cuda =
    options.cuda === undefined
      ? await queryNvcc(options.nvcc)
      : options.cuda === "none"
        ? undefined
        : cudaToolkit(options.cuda);
  const localCards = /native/i.test(text) ? await detectLocalCards() : undefined;
  const context = { dialect: options.dialect, cuda, localCards };
  const targets = list === undefined ? parseTargetVariables(settings, context) : parseTargets(list, context);
  return { ...targets, cuda: cuda?.version ?? null, variables: settings.map(({ name }) => name) };
}
