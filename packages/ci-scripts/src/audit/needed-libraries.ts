import type { LinkGraph } from "../linking/link-graph.ts";
import type { NeededLibrary } from "./report.ts";

/** Turns the graph inside out: each library that is not found in the package, with the files that need it. */
export function neededLibraries({ packaged, outside }: LinkGraph): NeededLibrary[] {
  const libraries = new Map<string, NeededLibrary & { neededBy: string[] }>();
  for (const user of [...packaged, ...outside]) {
    for (const [name, { kind, node }] of user.links) {
      if (kind === "packaged") continue;
      const key = `${name}\0${kind}\0${node?.path}`;
      const library = libraries.get(key) ?? { name, status: kind, path: node?.path ?? null, neededBy: [] };
      library.neededBy.push(user.path);
      libraries.set(key, library);
    }
  }
  return [...libraries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, library]) => library);
}

export function namesWithStatus(
  libraries: readonly NeededLibrary[],
  ...statuses: NeededLibrary["status"][]
): string[] {
  return [...new Set(libraries.filter(({ status }) => statuses.includes(status)).map(({ name }) => name))];
}
