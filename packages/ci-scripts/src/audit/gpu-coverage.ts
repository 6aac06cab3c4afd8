import { basename } from "node:path";
import type { GpuImage } from "../binary/gpu/gpu-unit.ts";
import type { PatternSet } from "../name-patterns.ts";
import type { Member, PackageContents } from "../package/contents.ts";
import { imageFor, leastDriver } from "../policy/card-fit.ts";
import { type Card, KNOWN_CARDS } from "../policy/cards.ts";
import { isAmd, namesIn, type TargetSet, targetName, targetsIn, toTargetSet } from "../targets/target-set.ts";
import { listed, problem, type RatedFinding, warning } from "./finding.ts";
import type { CardVerdict, GpuReport } from "./report.ts";

export interface GpuQuestions {
  /** Cards that the code must run on. */
  readonly cards: readonly Card[];
  /** Targets that it must hold. */
  readonly targets?: TargetSet;
  /** Files and targets whose units need not cover everything. */
  readonly allowPartial: PatternSet;
}

interface Unit {
  readonly file: string;
  readonly amd: boolean;
  readonly images: readonly GpuImage[];
  readonly names: ReadonlySet<string>;
  /** It is meant for some cards only, so what it lacks does not count against the package. */
  readonly specialised: boolean;
}

export function gpuCoverage(
  { members, input }: PackageContents,
  { cards, targets, allowPartial }: GpuQuestions,
): { report: GpuReport; findings: RatedFinding[] } {
  const units = collectUnits(members, allowPartial);
  const unitsOf = (amd: boolean) => units.filter((unit) => unit.amd === amd);
  const unitsFor = ({ chip }: Card) => unitsOf(typeof chip !== "number");
  const all = targetsIn(toTargetSet(units.flatMap(({ images }) => images)));
  const common = all.filter((target) =>
    unitsOf(isAmd(target)).every(({ names }) => names.has(targetName(target))),
  );
  const partial = all.filter((target) => !common.includes(target));
  const tabled = KNOWN_CARDS.filter((card) => unitsFor(card).length > 0);
  const shown = new Map([...tabled, ...cards].map((card) => [card.target, card]));

  const packageName = basename(input);
  const findings = members.flatMap(unjudgedCode);
  const asked = targets ? targetsIn(targets) : [];
  for (const target of asked) {
    const name = targetName(target);
    const gaps = describeGaps(
      unitsOf(isAmd(target)),
      ({ names }) => names.has(name),
      packageName,
      allowPartial.matches(name),
    );
    findings.push(
      ...gaps.map(({ file, where, has }) =>
        problem(
          "gpu-target-missing",
          file,
          `${name} is missing from ${where}, which ${has}. Check the compiler's flags.`,
        ),
      ),
    );
  }
  for (const card of cards) {
    const gaps = describeGaps(
      unitsFor(card),
      ({ images }) => imageFor(card, images) !== undefined,
      packageName,
    );
    const label = card.name ? `${card.target} (${card.name})` : card.target;
    findings.push(
      ...gaps.map(({ file, where, has }) =>
        problem(
          "gpu-unsupported",
          file,
          `No code runs on ${label} in ${where}, which ${has}. Add it to the targets.`,
        ),
      ),
    );
  }
  for (const target of partial) {
    const name = targetName(target);
    if (asked.some((other) => targetName(other) === name) || allowPartial.matches(name)) continue;
    const general = unitsOf(isAmd(target)).filter(({ specialised }) => !specialised);
    const lacking = general.filter(({ names }) => !names.has(name));
    if (lacking.length === 0 || lacking.length === general.length) continue;
    const files = [...new Set(lacking.map(({ file }) => file))];
    const share = `${general.length - lacking.length} of ${general.length} translation units`;
    findings.push(
      warning(
        "gpu-partial",
        files[0] ?? packageName,
        `Only ${share} have ${name}: some in ${listed(files)} lack it. Pass --allow-partial if that is meant.`,
      ),
    );
  }

  const verdicts = [...shown.values()].map((card) => verdictOn(card, unitsFor(card)));
  return {
    report: {
      ...toTargetSet(common),
      partial: partial.map(targetName),
      units: units.length,
      cards: verdicts,
    },
    findings,
  };
}

function collectUnits(members: readonly Member[], allowPartial: PatternSet): Unit[] {
  const toUnit = (file: string, images: readonly GpuImage[], allowed: boolean): Unit => {
    const names = new Set(images.map(targetName));
    const specialised = allowed || [...names].every((name) => allowPartial.matches(name));
    return { file, images, names, specialised, amd: images.some(isAmd) };
  };
  const units: Unit[] = [];
  const bare: { path: string; images: readonly GpuImage[] }[] = [];
  for (const { path, binary } of members) {
    const found = binary?.gpuUnits.filter(({ images }) => images.length > 0) ?? [];
    if (found.length === 0) continue;
    const allowed = allowPartial.matches(path);
    const chips = new Set(
      found.flatMap(({ images }) =>
        images.map((image) => (isAmd(image) ? image.processor : image.capability)),
      ),
    );
    // A program picks among loose files made for one chip each, so together they are one unit.
    if (!binary?.linux && !binary?.unjudged && chips.size === 1)
      bare.push({ path, images: found.flatMap(({ images }) => images) });
    else for (const { images } of found) units.push(toUnit(path, images, allowed));
  }
  for (const amd of [false, true]) {
    const files = bare.filter(({ images }) => images.some(isAmd) === amd);
    const allowed = files.every(({ path }) => allowPartial.matches(path));
    if (files[0])
      units.push(
        toUnit(
          files[0].path,
          files.flatMap(({ images }) => images),
          allowed,
        ),
      );
  }
  return units;
}

/** A demand is met if every general unit meets it, and at least one unit does. */
function unitsAtFault(
  units: readonly Unit[],
  meets: (unit: Unit) => boolean,
  oneIsEnough = false,
): readonly Unit[] {
  if (!units.some(meets)) return units;
  return oneIsEnough ? [] : units.filter((unit) => !unit.specialised && !meets(unit));
}

function describeGaps(
  units: readonly Unit[],
  meets: (unit: Unit) => boolean,
  packageName: string,
  oneIsEnough = false,
): { file: string; where: string; has: string }[] {
  if (units.length === 0)
    return [{ file: packageName, where: packageName, has: "has no code for this vendor's cards" }];
  const faulty = unitsAtFault(units, meets, oneIsEnough);
  return [...new Set(faulty.map(({ file }) => file))].map((file) => {
    const inFile = faulty.filter((unit) => unit.file === file);
    const total = units.filter((unit) => unit.file === file).length;
    const where =
      inFile.length === total ? file : `${inFile.length} of the ${total} translation units in ${file}`;
    const held = namesIn(toTargetSet(inFile.flatMap(({ images }) => images)));
    return {
      file,
      where,
      has: `${inFile.length > 1 && inFile.length < total ? "have" : "has"} ${listed(held, 12)}`,
    };
  });
}

function verdictOn(card: Card, units: readonly Unit[]): CardVerdict {
  const { target, name } = card;
  const loaded = units.flatMap(({ images }) => imageFor(card, images) ?? []);
  const faulty = unitsAtFault(units, ({ images }) => imageFor(card, images) !== undefined);
  if (loaded.length === 0 || faulty.length > 0) return { target, name, runs: "no", driver: null };
  const compilesPtx = loaded.some((image) => !isAmd(image) && image.kind === "ptx");
  return { target, name, runs: compilesPtx ? "ptx" : "native", driver: leastDriver(card, loaded) };
}

function unjudgedCode({ path, binary }: Member): RatedFinding[] {
  const kinds = [...new Set(binary?.gpuUnits.flatMap(({ unjudged }) => unjudged))];
  if (kinds.length === 0) return [];
  return [
    warning(
      "unjudged-binary",
      path,
      `${path} holds GPU code that the audit has no rules for, and did not count: ${listed(kinds)}.`,
    ),
  ];
}
