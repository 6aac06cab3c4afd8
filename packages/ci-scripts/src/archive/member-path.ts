import { BadArchiveError } from "./entry.ts";

/** Normalises an entry's name, and refuses one that could be written outside the destination on any system. */
export function safeMemberPath(name: string): string {
  const parts = name.split(/[/\\]/);
  if (isAbsolute(name) || parts.includes(".."))
    throw new BadArchiveError(`the path "${name}" leaves the archive`);
  if (name.includes("\0")) throw new BadArchiveError(`the path "${name}" holds a zero byte`);
  return name
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

const MOST_LINKS_FOLLOWED = 40;

/**
 * Follows a path through links, as the kernel would after unpacking. `links` maps a link's path to its
 * target. Gives undefined if the path leaves the tree or the links loop.
 */
export function followLinks(path: string, links: ReadonlyMap<string, string>): string | undefined {
  const pending = path.split("/").reverse();
  const reached: string[] = [];
  let followed = 0;
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (reached.pop() === undefined) return undefined;
      continue;
    }
    const target = links.size > 0 ? links.get([...reached, part].join("/")) : undefined;
    if (target === undefined) reached.push(part);
    else if (isAbsolute(target) || ++followed > MOST_LINKS_FOLLOWED) return undefined;
    else pending.push(...target.split(/[/\\]/).reverse());
  }
  return reached.join("/");
}

function isAbsolute(name: string): boolean {
  return /^([/\\]|[a-z]:[/\\])/i.test(name);
}
