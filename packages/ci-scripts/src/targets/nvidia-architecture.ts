/** `a` pins code to one capability, `f` to one family; no suffix is the portable form. */
export type ArchitectureSuffix = "" | "a" | "f";
const SUFFIXES: readonly ArchitectureSuffix[] = ["", "a", "f"];

export interface NvidiaArchitecture {
  /** Major times ten plus minor: 8.6 is 86, 10.0 is 100. */
  readonly capability: number;
  readonly suffix: ArchitectureSuffix;
}

export interface NvidiaTarget extends NvidiaArchitecture {
  readonly kind: "machineCode" | "ptx";
}

export function majorOf(capability: number): number {
  return Math.floor(capability / 10);
}

/** `9.0a` */
export function dotted({ capability, suffix }: NvidiaArchitecture): string {
  return `${majorOf(capability)}.${capability % 10}${suffix}`;
}

/** `90a` */
export function undotted({ capability, suffix }: NvidiaArchitecture): string {
  return `${capability}${suffix}`;
}

/** `sm_90a` or `compute_90a` */
export function nvidiaName(target: NvidiaTarget): string {
  return `${target.kind === "ptx" ? "compute" : "sm"}_${undotted(target)}`;
}

/** The inverse of `nvidiaName`. */
export function parseNvidiaName(name: string): NvidiaTarget | undefined {
  const match = /^(sm|compute)_([1-9]\d{1,2})([af]?)$/.exec(name);
  if (!match) return undefined;
  return {
    kind: match[1] === "sm" ? "machineCode" : "ptx",
    capability: Number(match[2]),
    suffix: match[3] as ArchitectureSuffix,
  };
}

export function compareArchitectures(a: NvidiaArchitecture, b: NvidiaArchitecture): number {
  return a.capability - b.capability || SUFFIXES.indexOf(a.suffix) - SUFFIXES.indexOf(b.suffix);
}

/** Whether a card of this capability can load the image, given a driver that is new enough. */
export function runsOnCapability(image: NvidiaTarget, card: number): boolean {
  if (image.suffix === "a") return image.capability === card;
  if (image.capability > card) return false;
  if (image.kind === "ptx" && image.suffix === "") return true;
  const eitherIsTegra = TEGRA.has(card) || TEGRA.has(image.capability);
  return eitherIsTegra ? image.capability === card : majorOf(image.capability) === majorOf(card);
}

/** Tegra chips share no machine code with the discrete cards of their major version. */
const TEGRA: ReadonlySet<number> = new Set([32, 53, 62, 72, 87, 101]);
