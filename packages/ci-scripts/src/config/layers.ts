import { isDeepStrictEqual } from "node:util";
import type { Settings } from "./settings.ts";

export interface Layer {
  /** As it reads in a sentence: "profile cuda". */
  readonly source: string;
  readonly settings: Settings;
}

export interface Stack {
  readonly settings: Settings;
  /** Each setting of one layer that a later one replaced. Replacing the base is what layers are for. */
  readonly overrides: readonly string[];
}

type Tree = Record<string, unknown>;

/** Later layers win. Maps merge; lists and values replace. */
export function stackLayers(base: Settings, layers: readonly Layer[]): Stack {
  const origins = new Map<string, string>();
  const overrides: string[] = [];

  const merge = (below: Tree, above: Tree, parent: string, source: string): Tree => {
    const merged = { ...below };
    for (const [key, value] of Object.entries(above)) {
      if (value === undefined) continue;
      const path = parent + key;
      const replaced = below[key];
      if (isTree(value)) {
        merged[key] = merge(isTree(replaced) ? replaced : {}, value, `${path}.`, source);
        continue;
      }
      const origin = origins.get(path);
      if (origin && !isDeepStrictEqual(replaced, value))
        overrides.push(`${source} overrides ${path} of ${origin}`);
      origins.set(path, source);
      merged[key] = value;
    }
    return merged;
  };

  const settings = layers.reduce<Tree>(
    (below, layer) => merge(below, layer.settings, "", layer.source),
    base,
  );
  return { settings, overrides };
}

function isTree(value: unknown): value is Tree {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
