import { CheckError } from "../errors.ts";
import { checkClash, checkTarget, type Objection } from "./check-target.ts";
import { type CudaToolkit, cudaToolkit } from "./cuda-releases.ts";
import type { Dialect } from "./dialect.ts";
import { compilerFlags } from "./format-targets.ts";
import { compareArchitectures, majorOf, type NvidiaTarget } from "./nvidia-architecture.ts";
import { type Keyword, type Reading, readEntry } from "./read-entry.ts";
import { detectDialect, splitList } from "./split-list.ts";
import { type GpuTarget, isAmd, type TargetSet, targetsIn, toTargetSet } from "./target-set.ts";

export interface ParseTargetsOptions {
  /** Whose spelling the list is in. By default this is told from the text. */
  readonly dialect?: Dialect;
  /** The toolkit that must be able to compile the list, or its version, such as `12.8`. */
  readonly cuda?: string | CudaToolkit;
  /** The cards that `native` stands for; see `detectLocalCards`. */
  readonly localCards?: TargetSet;
}

export interface TargetList extends TargetSet {
  /** How the text was read. */
  readonly dialect: Dialect;
  /** `-gencode` flags for nvcc, then `--offload-arch` flags for hipcc. */
  readonly flags: readonly string[];
  readonly warnings: readonly string[];
}

export interface TargetFault {
  /** The entry as it was typed. */
  readonly entry: string;
  readonly message: string;
  readonly suggestion?: string;
}

/** Holds every fault of a list, so that one run is enough to fix it. */
export class TargetListError extends CheckError {
  override readonly name: string = "TargetListError";
  readonly dialect: Dialect;
  readonly faults: readonly TargetFault[];

  constructor(list: string, dialect: Dialect, faults: readonly TargetFault[]) {
    const lines = faults.map(({ message }) => `\n  ${message}`).join("");
    super(`The target list ${JSON.stringify(list)} (read as ${dialect}) is not valid:${lines}`);
    this.dialect = dialect;
    this.faults = faults;
  }
}

/** Parses and validates a list of GPU targets. It runs no program and reads no environment. */
export function parseTargets(list: string | number, options: ParseTargetsOptions = {}): TargetList {
  const text = String(list);
  const dialect = options.dialect ?? detectDialect(text);
  const toolkit = typeof options.cuda === "string" ? cudaToolkit(options.cuda) : options.cuda;
  const entries = new Set(splitList(text, dialect));
  const accepted: GpuTarget[] = [];
  const faults: TargetFault[] = [];
  const warnings: string[] = [];

  for (const entry of entries) {
    const written = readEntry(entry, dialect);
    const reading =
      "keyword" in written ? expand(written.keyword, dialect, toolkit, options.localCards) : written;
    const targets = "targets" in reading ? reading.targets : [];
    const objections: Objection[] =
      "fault" in reading
        ? [reading]
        : targets.flatMap(
            (target) => checkTarget(target, dialect, toolkit) ?? checkClash(target, accepted) ?? [],
          );
    const objection = objections.find((found) => "fault" in found) ?? objections[0];
    if (objection && "fault" in objection) {
      const { fault, suggestion } = objection;
      const advice = suggestion ? ` Did you mean "${suggestion}"?` : "";
      faults.push({ entry, message: `${JSON.stringify(entry)} ${fault}.${advice}`, suggestion });
      continue;
    }
    if (objection) warnings.push(`${JSON.stringify(entry)} ${objection.warning}.`);
    accepted.push(...targets);
  }
  if (entries.size === 0)
    faults.push({ entry: text, message: 'It is empty. Name a target, such as "8.0;9.0+PTX".' });
  if (faults.length > 0) throw new TargetListError(text, dialect, faults);

  const set = toTargetSet(accepted);
  return { dialect, ...set, flags: compilerFlags(set), warnings };
}

function expand(
  keyword: Keyword,
  dialect: Dialect,
  toolkit: CudaToolkit | undefined,
  localCards: TargetSet | undefined,
): Exclude<Reading, { keyword: Keyword }> {
  if (keyword === "native") {
    const cards = localCards ? targetsIn(localCards) : [];
    if (cards.length === 0)
      return { fault: "needs a GPU, and nvidia-smi and rocminfo show none. Name the targets" };
    const newest = cards
      .flatMap((card) => (isAmd(card) ? [] : [card]))
      .sort(compareArchitectures)
      .at(-1);
    return { targets: dialect === "pytorch" && newest ? [...cards, { ...newest, kind: "ptx" }] : cards };
  }
  if (!toolkit) return { fault: "depends on the CUDA toolkit. Give its version, or name the targets" };
  const { capabilities } = toolkit;
  const chosen = capabilities.filter((each, index) => keyword === "all" || index === 0 || each % 10 === 0);
  const targets = chosen.map((capability): NvidiaTarget => ({ kind: "machineCode", capability, suffix: "" }));
  const newestMajor = majorOf(Math.max(...capabilities)) * 10;
  return { targets: [...targets, { kind: "ptx", capability: newestMajor, suffix: "" }] };
}
