import { basename } from "node:path";
import { followLinks } from "../archive/member-path.ts";
import { formatByteSize } from "../byte-size.ts";
import { linksIn, type PackageContents } from "../package/contents.ts";
import { listed, problem, type RatedFinding, warning } from "./finding.ts";

const REGISTRIES: Partial<
  Record<PackageContents["kind"], { readonly limit: number; readonly rule: string }>
> = {
  wheel: { limit: 100 * 2 ** 20, rule: "PyPI takes 100 MiB a file unless the project has asked for more" },
  npm: { limit: 200e6, rule: "uploads to npm fail at about 200 MB" },
};

export function checkSize(
  { input, kind, size, members }: PackageContents,
  budget: number | undefined,
): RatedFinding[] {
  const name = basename(input);
  if (budget === undefined) {
    const registry = REGISTRIES[kind];
    if (!registry || size <= registry.limit) return [];
    return [
      warning("over-registry-limit", name, `${name} is ${formatByteSize(size)}, and ${registry.rule}.`),
    ];
  }
  if (size <= budget) return [];
  const largest = members
    .toSorted((a, b) => b.size - a.size)
    .slice(0, 3)
    .map((member) => `${member.path} (${formatByteSize(member.size)})`);
  const excess = `${formatByteSize(size - budget)} over its budget of ${formatByteSize(budget)}`;
  const message = `${name} is ${formatByteSize(size)}, ${excess}. Its largest files are ${listed(largest)}.`;
  return [problem("over-size-budget", name, message)];
}

export function checkLinks({ kind, members }: PackageContents): RatedFinding[] {
  const links = linksIn(members);
  return [...links].flatMap(([path, target]) => {
    if (kind === "wheel" || kind === "npm") {
      const fate = kind === "npm" ? "npm leaves out" : "pip installs as a text file";
      return warning("link-not-installed", path, `${path} is a link, which ${fate}. Pack the file itself.`);
    }
    if (followLinks(path, links) !== undefined) return [];
    const message = `${path} is a link to ${target}, outside the folder, and was not followed. Copy the file in.`;
    return problem("link-leaves-folder", path, message);
  });
}
