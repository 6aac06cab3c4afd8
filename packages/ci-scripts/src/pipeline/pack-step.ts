import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import which from "which";
import { writeNpmTarball } from "../archive/write-npm-tarball.ts";
import { audit } from "../audit/audit.ts";
import type { Finding } from "../audit/finding.ts";
import { repair } from "../repair/repair.ts";
import type { TargetSet } from "../targets/target-set.ts";
import { fileStem } from "./assemble-step.ts";
import { type AuditedPackage, refuseProblems } from "./audit-step.ts";
import type { Build } from "./build.ts";
import { layoutOf } from "./layout.ts";

/** A finished package. Its tag and GPU targets were measured from the tarball itself. */
export interface Artifact {
  readonly name: string;
  readonly path: string;
  readonly tag: string | null;
  readonly gpu: TargetSet;
  readonly size: number;
  readonly sha256: string;
  readonly warnings: readonly Finding[];
}

export async function packPackage(
  { plan, toolchain }: Build,
  audited: AuditedPackage,
  version: string,
): Promise<Artifact> {
  const { name, folder, claims, needsRepair, settings } = audited;
  const { work } = layoutOf(plan.root);
  let path = join(work, "packed", `${fileStem(name)}-${version}.tgz`);
  const members = await glob("**", { cwd: folder, dot: true });
  await writeNpmTarball(
    path,
    members.map((member) => ({ path: member, file: join(folder, member) })),
  );
  if (needsRepair) {
    const patchelf = which.sync("patchelf", { path: toolchain.variables.PATH, nothrow: true }) ?? undefined;
    path = (await repair(path, { ...claims, patchelf, out: join(work, "repaired") })).output;
  }

  const report = await audit(path, { ...claims, maxSize: settings.maxSize });
  refuseProblems(name, report);
  const { machineCode, ptx, amd } = report.gpu;
  const sha256 = createHash("sha256")
    .update(await readFile(path))
    .digest("hex");
  const { platform: tag, size, warnings } = report;
  return { name, path, tag, gpu: { machineCode, ptx, amd }, size, sha256, warnings };
}
