import type { GpuImage } from "../binary/gpu/gpu-unit.ts";
import type { PatternSet } from "../name-patterns.ts";
import type { Member } from "../package/contents.ts";
import { imageFor } from "../policy/card-fit.ts";
import type { Card } from "../policy/cards.ts";
import { type GpuTarget, isAmd, targetName } from "../targets/target-set.ts";

/** A translation unit, as the audit judges it. */
export interface Unit {
  readonly file: string;
  readonly images: readonly GpuImage[];
  readonly names: ReadonlySet<string>;
  /** It is meant for some cards only, so what it lacks does not count against the package. */
  readonly specialised: boolean;
}

/** Each vendor's code is judged apart from the other's. */
export interface Units {
  readonly nvidia: readonly Unit[];
  readonly amd: readonly Unit[];
}

export function collectUnits(members: readonly Member[], allowPartial: PatternSet): Units {
  const toUnit = (files: readonly Member[], images: readonly GpuImage[]): Unit => {
    const names = new Set(images.map(targetName));
    const allowed = (texts: Iterable<string>) => [...texts].every((text) => allowPartial.matches(text));
    const specialised = allowed(files.map(({ path }) => path)) || allowed(names);
    return { file: files[0]?.path ?? "", images, names, specialised };
  };
  const unitsOf = (belongs: (image: GpuImage) => boolean): Unit[] => {
    const imagesByUnit = ({ binary }: Member) =>
      binary?.gpuUnits.map(({ images }) => images).filter((images) => images.some(belongs)) ?? [];
    const holders = members.filter((member) => imagesByUnit(member).length > 0);
    const bare = holders.filter(isBareImage);
    const embedded = holders
      .filter((member) => !isBareImage(member))
      .flatMap((member) => imagesByUnit(member).map((images) => toUnit([member], images)));
    return bare.length > 0 ? [...embedded, toUnit(bare, bare.flatMap(imagesByUnit).flat())] : embedded;
  };
  return { nvidia: unitsOf((image) => !isAmd(image)), amd: unitsOf(isAmd) };
}

export function unitsForTarget({ nvidia, amd }: Units, target: GpuTarget): readonly Unit[] {
  return isAmd(target) ? amd : nvidia;
}

export function unitsForCard({ nvidia, amd }: Units, { chip }: Card): readonly Unit[] {
  return typeof chip === "number" ? nvidia : amd;
}

/** A demand is met if every general unit meets it, and at least one unit does. */
export function unitsAtFault(units: readonly Unit[], meets: (unit: Unit) => boolean): readonly Unit[] {
  return units.some(meets) ? units.filter((unit) => !unit.specialised && !meets(unit)) : units;
}

export function runsOn(card: Card): (unit: Unit) => boolean {
  return ({ images }) => imageFor(card, images) !== undefined;
}

/** A program picks among loose files that are made for one chip each, so together they are one unit. */
function isBareImage({ binary }: Member): boolean {
  if (!binary || binary.linux || binary.unjudged) return false;
  const chipOf = (image: GpuImage) => (isAmd(image) ? image.processor : image.capability);
  return new Set(binary.gpuUnits.flatMap(({ images }) => images.map(chipOf))).size === 1;
}
