import { closest } from "fastest-levenshtein";
import { compareVersions } from "../version-order.ts";
import { AMD_PROCESSORS, amdProcessor } from "./amd-processors.ts";
import { AMD_FEATURES, type AmdTarget, amdName, compareAmdNames } from "./amd-target.ts";
import { type CudaToolkit, KNOWN_CAPABILITIES, releaseThatAdds, releaseThatDrops } from "./cuda-releases.ts";
import type { Dialect } from "./dialect.ts";
import { majorOf, type NvidiaArchitecture } from "./nvidia-architecture.ts";
import { spell } from "./read-entry.ts";
import { type GpuTarget, isAmd, targetName } from "./target-set.ts";

/** The rest of a sentence that starts with the entry. */
export type Objection =
  { readonly fault: string; readonly suggestion?: string } | { readonly warning: string };

export function checkTarget(
  target: GpuTarget,
  dialect: Dialect,
  toolkit?: CudaToolkit,
): Objection | undefined {
  if (isAmd(target)) return checkAmd(target);
  return checkCapability(target, dialect, toolkit) ?? checkSuffix(target, dialect, toolkit);
}

/** Finds an earlier target that compilers refuse to combine with this one. */
export function checkClash(target: GpuTarget, earlier: readonly GpuTarget[]): Objection | undefined {
  const rival = earlier.find((other) => clashes(target, other));
  if (!rival) return undefined;
  const reason = isAmd(target)
    ? "a feature must be stated in all targets of a processor or in none"
    : "nvcc builds only one of the two";
  return { fault: `cannot be combined with ${targetName(rival)}: ${reason}. Keep one of them` };
}

function clashes(a: GpuTarget, b: GpuTarget): boolean {
  if (isAmd(a) && isAmd(b)) {
    return a.processor === b.processor && AMD_FEATURES.some((feature) => !a[feature] !== !b[feature]);
  }
  if (isAmd(a) || isAmd(b) || a.kind === "ptx" || b.kind === "ptx") return false;
  return a.capability === b.capability && a.suffix + b.suffix === "f";
}

function checkCapability(
  { capability, suffix }: NvidiaArchitecture,
  dialect: Dialect,
  toolkit: CudaToolkit | undefined,
): Objection | undefined {
  const offered = toolkit?.capabilities ?? KNOWN_CAPABILITIES;
  if (offered.includes(capability)) return undefined;
  const suggest = (other: number) =>
    spell({ capability: other, suffix: other >= 100 ? suffix : "" }, dialect);

  if (!toolkit || !KNOWN_CAPABILITIES.includes(capability)) {
    const newestMajor = majorOf(Math.max(...KNOWN_CAPABILITIES));
    const mayBeNew = toolkit
      ? !toolkit.complete && capability >= 100
      : majorOf(capability) >= newestMajor && majorOf(capability) <= newestMajor + 3;
    if (mayBeNew) return { warning: "is newer than this tool's table, so it was not checked" };
    // A 12 is a mistyped 12.0 rather than a capability of 1.2.
    const meant = offered.includes(capability * 10) ? capability * 10 : nearest(capability, offered);
    return { fault: "is not a compute capability", suggestion: suggest(meant) };
  }
  if (capability === 101 && offered.includes(110)) {
    return { fault: "was renamed in CUDA 13.0", suggestion: suggest(110) };
  }
  if (capability === 110 && offered.includes(101)) {
    return { fault: "has another name before CUDA 13.0", suggestion: suggest(101) };
  }
  const added = releaseThatAdds(capability);
  if (added && compareVersions(added, toolkit.version) > 0) {
    return { fault: `needs CUDA ${added} or later, and this is ${toolkit.version}. Remove it or upgrade` };
  }
  const dropped = releaseThatDrops(capability);
  return {
    fault: `is not supported by CUDA ${toolkit.version}${dropped ? `: it was dropped in ${dropped}` : ""}`,
    suggestion: suggest(nearest(capability, offered)),
  };
}

const SUFFIX_RULES = {
  a: { capability: 90, from: "9.0", toolkit: "12.0" },
  f: { capability: 100, from: "10.0", toolkit: "12.9" },
} as const;

function checkSuffix(
  { capability, suffix }: NvidiaArchitecture,
  dialect: Dialect,
  toolkit: CudaToolkit | undefined,
): Objection | undefined {
  if (suffix === "") return undefined;
  const rule = SUFFIX_RULES[suffix];
  const suggestion = spell({ capability, suffix: "" }, dialect);
  if (capability < rule.capability) {
    return { fault: `has the suffix "${suffix}", which exists from ${rule.from} on`, suggestion };
  }
  if (toolkit && compareVersions(toolkit.version, rule.toolkit) < 0) {
    return { fault: `needs CUDA ${rule.toolkit} or later, and this is ${toolkit.version}`, suggestion };
  }
  return undefined;
}

function nearest(capability: number, offered: readonly number[]): number {
  return offered.reduce((best, next) =>
    Math.abs(next - capability) < Math.abs(best - capability) ? next : best,
  );
}

function checkAmd(target: AmdTarget): Objection | undefined {
  const processor = amdProcessor(target.processor);
  if (!processor) {
    // AMD still adds models to generation 11 and later, and generations after them.
    const mayBeNew =
      compareAmdNames(target.processor, "gfx1150") > 0 && compareAmdNames(target.processor, "gfx1600") < 0;
    if (mayBeNew) return { warning: "is newer than this tool's table, so it was not checked" };
    const names = AMD_PROCESSORS.map(({ name }) => name);
    return { fault: "is not an AMD processor", suggestion: closest(target.processor, names) };
  }
  const lacking = AMD_FEATURES.find((feature) => target[feature] && !processor.features.includes(feature));
  if (!lacking) return undefined;
  return {
    fault: `sets ${lacking}, which ${processor.name} does not have`,
    suggestion: amdName({ ...target, [lacking]: undefined }),
  };
}
