import { basename } from "node:path";
import type { Member, PackageContents } from "../package/contents.ts";
import { isUnrecorded, type RecordRow, type WheelMetadata } from "../package/wheel-metadata.ts";
import { expandTags } from "../package/wheel-name.ts";
import { listed, problem, type RatedFinding } from "./finding.ts";

export function checkWheel({ wheel, members, input }: PackageContents): RatedFinding[] {
  if (!wheel) return [];
  const inPurelib = members.filter(
    ({ path, binary }) => binary?.linux && /^[^/]+\.data\/purelib\//.test(path),
  );
  return [
    ...checkTagLines(wheel, basename(input)),
    ...checkRecord(wheel, members),
    ...inPurelib.map(({ path }) =>
      problem(
        "binary-in-purelib",
        path,
        `${path} is a binary in the folder for pure Python. Build it as an extension module, so that it goes to platlib.`,
      ),
    ),
  ];
}

function checkTagLines({ name, tags, distInfo }: WheelMetadata, fileName: string): RatedFinding[] {
  if (!name) {
    const message = `pip refuses the name ${fileName}. Rename it to name-version-python-abi-platform.whl.`;
    return [problem("wrong-wheel-tags", fileName, message)];
  }
  const named = expandTags(name);
  if (named.every((tag) => tags.includes(tag)) && tags.every((tag) => named.includes(tag))) return [];
  const message = `The file name says ${listed(named)}, but WHEEL says ${listed(tags) || "nothing"}. Retag it with repair rather than renaming it.`;
  return [problem("wrong-wheel-tags", `${distInfo}/WHEEL`, message)];
}

function checkRecord(wheel: WheelMetadata, members: readonly Member[]): RatedFinding[] {
  const fault = (file: string, what: string) =>
    problem("wrong-record", file, `RECORD ${what}. Rebuild the wheel, or run repair.`);
  if ("fault" in wheel.record) return [fault(`${wheel.distInfo}/RECORD`, wheel.record.fault)];
  const present = new Map(members.map((member) => [member.path, member]));
  const recorded = new Set(wheel.record.map(({ path }) => path));
  const rows = wheel.record.filter(({ path }) => !isUnrecorded(path, wheel) && !path.endsWith("/"));
  const unlisted = members.filter(({ path }) => !recorded.has(path) && !isUnrecorded(path, wheel));
  return [
    ...rows.flatMap((row) => {
      const what = mismatch(row, present.get(row.path));
      return what ? fault(row.path, what) : [];
    }),
    ...unlisted.map(({ path }) => fault(path, `does not list ${path}`)),
  ];
}

function mismatch({ path, digest, size }: RecordRow, member: Member | undefined): string | undefined {
  if (!member) return `lists ${path}, which is not in the wheel`;
  if (!/^sha(256|384|512)=/.test(digest)) return `has no SHA-256 or stronger hash for ${path}`;
  if (digest !== member.digest) return `has the wrong hash for ${path}`;
  if (size !== "" && Number(size) !== member.size)
    return `gives ${size} bytes for ${path}, which has ${member.size}`;
  return undefined;
}
