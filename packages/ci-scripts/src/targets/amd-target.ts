export type FeatureMode = "+" | "-";

/** An AMD target ID. An omitted feature fits both of a card's modes. */
export interface AmdTarget {
  readonly processor: string;
  readonly sramecc?: FeatureMode;
  readonly xnack?: FeatureMode;
}

export const AMD_FEATURES = ["sramecc", "xnack"] as const;

/** Reads `gfx90a:xnack-`, with or without the triple that rocminfo prints before it. */
export function parseAmdTarget(text: string): AmdTarget | undefined {
  const [processor = "", ...settings] = text.replace(/^amdgcn-amd-amdhsa-+/, "").split(":");
  if (!/^gfx(\d{1,2}[\da-f]{2}|\d{1,2}(-\d)?-generic)$/.test(processor)) return undefined;
  const features: { sramecc?: FeatureMode; xnack?: FeatureMode } = {};
  for (const setting of settings) {
    const feature = AMD_FEATURES.find((name) => name === setting.slice(0, -1));
    const mode = setting.at(-1);
    if (!feature || features[feature] || (mode !== "+" && mode !== "-")) return undefined;
    features[feature] = mode;
  }
  return { processor, ...features };
}

/** The canonical spelling, with features in alphabetical order as clang writes them. */
export function amdName(target: AmdTarget): string {
  const stated = AMD_FEATURES.filter((feature) => target[feature]);
  return [target.processor, ...stated.map((feature) => `${feature}${target[feature]}`)].join(":");
}

/** By generation, then model: gfx90a comes before gfx942, and both before gfx1030. */
export function compareAmdNames(a: string, b: string): number {
  return generationOf(a) - generationOf(b) || (a < b ? -1 : Number(a > b));
}

function generationOf(name: string): number {
  return Number(/^gfx(\d+)(?:-|[\da-f]{2}(?::|$))/.exec(name)?.[1] ?? 0);
}
