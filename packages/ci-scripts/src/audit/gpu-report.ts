import { imageFor, leastDriver } from "../policy/card-fit.ts";
import { type Card, KNOWN_CARDS } from "../policy/cards.ts";
import { type GpuTarget, isAmd, targetName, targetsIn, toTargetSet } from "../targets/target-set.ts";
import { runsOn, type Unit, type Units, unitsAtFault, unitsForCard, unitsForTarget } from "./gpu-units.ts";
import type { CardVerdict, GpuReport } from "./report.ts";

/** The table has the known cards of each vendor that there is code for, and any that were asked about. */
export function gpuReport(units: Units, asked: readonly Card[]): GpuReport {
  const isCommon = (target: GpuTarget) =>
    unitsForTarget(units, target).every(({ names }) => names.has(targetName(target)));
  const held = targetsHeldBy([...units.nvidia, ...units.amd]);
  const known = KNOWN_CARDS.filter((card) => unitsForCard(units, card).length > 0);
  const cards = new Map([...known, ...asked].map((card) => [card.target, card]));
  return {
    ...toTargetSet(held.filter(isCommon)),
    partial: held.filter((target) => !isCommon(target)).map(targetName),
    units: units.nvidia.length + units.amd.length,
    cards: [...cards.values()].map((card) => verdictOn(card, unitsForCard(units, card))),
  };
}

/** What any of the units has, sorted. */
export function targetsHeldBy(units: readonly Unit[]): GpuTarget[] {
  return targetsIn(toTargetSet(units.flatMap(({ images }) => images)));
}

function verdictOn(card: Card, units: readonly Unit[]): CardVerdict {
  const { target, name } = card;
  if (units.length === 0 || unitsAtFault(units, runsOn(card)).length > 0) {
    return { target, name, runs: "no", driver: null };
  }
  const loaded = units.flatMap(({ images }) => imageFor(card, images) ?? []);
  const compilesPtx = loaded.some((image) => !isAmd(image) && image.kind === "ptx");
  return { target, name, runs: compilesPtx ? "ptx" : "native", driver: leastDriver(card, loaded) };
}
