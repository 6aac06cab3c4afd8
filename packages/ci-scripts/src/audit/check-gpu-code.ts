import type { PatternSet } from "../name-patterns.ts";
import type { Card } from "../policy/cards.ts";
import { type TargetSet, targetName, targetsIn } from "../targets/target-set.ts";
import { listed, problem, type RatedFinding, warning } from "./finding.ts";
import { targetsHeldBy } from "./gpu-report.ts";
import { runsOn, type Unit, type Units, unitsAtFault, unitsForCard, unitsForTarget } from "./gpu-units.ts";

export interface GpuDemands {
  /** Cards that the code must run on. */
  readonly cards: readonly Card[];
  /** Targets that it must hold. */
  readonly targets?: TargetSet;
  /** A target that matches need be in only one unit. */
  readonly allowPartial: PatternSet;
}

export function checkGpuCode(
  units: Units,
  { cards, targets, allowPartial }: GpuDemands,
  packageName: string,
): RatedFinding[] {
  const asked = targets ? targetsIn(targets) : [];
  const missingTargets = asked.flatMap((target) => {
    const name = targetName(target);
    const candidates = unitsForTarget(units, target);
    const holds = ({ names }: Unit) => names.has(name);
    if (allowPartial.matches(name) && candidates.some(holds)) return [];
    return gapsIn(candidates, holds, packageName).map(({ file, place }) =>
      problem("gpu-target-missing", file, `${name} is missing from ${place}. Check the compiler's flags.`),
    );
  });
  const unsupportedCards = cards.flatMap((card) => {
    const label = card.name ? `${card.target} (${card.name})` : card.target;
    return gapsIn(unitsForCard(units, card), runsOn(card), packageName).map(({ file, place }) =>
      problem("gpu-unsupported", file, `No code runs on ${label} in ${place}. Add it to the targets.`),
    );
  });
  const isSettled = (name: string) => asked.map(targetName).includes(name) || allowPartial.matches(name);
  const partialTargets = [units.nvidia, units.amd].flatMap((vendor) => checkPartial(vendor, isSettled));
  return [...missingTargets, ...unsupportedCards, ...partialTargets];
}

/** For each file that falls short of a demand: where in it, and what is there instead. */
function gapsIn(
  units: readonly Unit[],
  meets: (unit: Unit) => boolean,
  packageName: string,
): { file: string; place: string }[] {
  if (units.length === 0) {
    return [{ file: packageName, place: `${packageName}, which has no code for this vendor's cards` }];
  }
  const faulty = unitsAtFault(units, meets);
  return filesOf(faulty).map((file) => {
    const inFile = faulty.filter((unit) => unit.file === file);
    const total = units.filter((unit) => unit.file === file).length;
    const held = listed(targetsHeldBy(inFile).map(targetName), 12);
    if (inFile.length === total) return { file, place: `${file}, which has ${held}` };
    const verb = inFile.length === 1 ? "has" : "have";
    return {
      file,
      place: `${inFile.length} of the ${total} translation units in ${file}, which ${verb} ${held}`,
    };
  });
}

function checkPartial(units: readonly Unit[], isSettled: (name: string) => boolean): RatedFinding[] {
  const general = units.filter(({ specialised }) => !specialised);
  return targetsHeldBy(general)
    .map(targetName)
    .flatMap((name) => {
      const lacking = general.filter(({ names }) => !names.has(name));
      const files = filesOf(lacking);
      if (files[0] === undefined || isSettled(name)) return [];
      const share = `${lacking.length} of ${general.length} translation units`;
      const message = `${name} is missing from ${share}, in ${listed(files)}. Pass --allow-partial if that is meant.`;
      return warning("gpu-partial", files[0], message);
    });
}

function filesOf(units: readonly Unit[]): string[] {
  return [...new Set(units.map(({ file }) => file))];
}
