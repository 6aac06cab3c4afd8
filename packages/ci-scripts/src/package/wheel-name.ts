export interface WheelName {
  readonly distribution: string;
  readonly version: string;
  /** Everything before the platform tags: `demo-1.0-cp310-abi3`. */
  readonly stem: string;
  readonly pythons: readonly string[];
  readonly abis: readonly string[];
  readonly platforms: readonly string[];
}

export function parseWheelName(fileName: string): WheelName | undefined {
  const match = /^(([\w.]+)-([\w.!+]+)(?:-\d[\w.]*)?-([\w.]+)-([\w.]+))-([\w.]+)\.whl$/i.exec(fileName);
  if (!match) return undefined;
  const [, stem = "", distribution = "", version = "", ...tags] = match;
  const [pythons = [], abis = [], platforms = []] = tags.map((set) => set.toLowerCase().split("."));
  return { distribution, version, stem, pythons, abis, platforms };
}

/** Every `python-abi-platform` that a name stands for, as the `Tag` lines of `WHEEL` list them. */
export function expandTags({
  pythons,
  abis,
  platforms,
}: Pick<WheelName, "pythons" | "abis" | "platforms">): string[] {
  return pythons.flatMap((python) =>
    abis.flatMap((abi) => platforms.map((platform) => `${python}-${abi}-${platform}`)),
  );
}
