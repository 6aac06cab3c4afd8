import type { Architecture } from "./architecture.ts";
import { DynamicTag, readDynamicSegment } from "./dynamic-segment.ts";
import { stringAt } from "./fields.ts";
import { type Imports, readImports } from "./imports.ts";
import { type ElfLayout, type Segment, SegmentType } from "./layout.ts";
import { type Note, x86Level } from "./notes.ts";

export type Libc = "glibc" | "musl";

/** What decides where a Linux library or executable can be loaded. */
export interface LinuxBinary extends Imports {
  readonly architecture: Architecture;
  /** Null for a file that is linked statically or uses no C library. */
  readonly libc: Libc | null;
  readonly interpreter?: string;
  readonly soname?: string;
  readonly needed: readonly string[];
  readonly rpath: readonly string[];
  readonly runpath: readonly string[];
  /** `unmarked` has no GNU_STACK segment, and gets its architecture's default. */
  readonly stack: "plain" | "executable" | "unmarked";
  readonly loadSegments: readonly Segment[];
  /** The x86-64 level, 1 to 4. It is 1 on other architectures. */
  readonly cpuLevel: number;
}

const LONGEST_NAME = 4096;
const LONGEST_SEARCH_PATH = 2 ** 18;
const EXECUTABLE = 1;

export function readLinuxBinary(
  layout: ElfLayout,
  architecture: Architecture,
  notes: readonly Note[],
): LinuxBinary {
  const dynamic = readDynamicSegment(layout);
  const names = (tag: number) =>
    dynamic?.valuesOf(tag).map((offset) => dynamic.stringAt(offset, LONGEST_NAME)) ?? [];
  const searchPath = (tag: number) => {
    const offset = dynamic?.valuesOf(tag).at(-1);
    const text = offset === undefined ? "" : dynamic?.stringAt(offset, LONGEST_SEARCH_PATH);
    return text ? text.split(":") : [];
  };
  const imports = dynamic
    ? readImports(layout, dynamic)
    : { versionNeeds: [], requiredSymbols: new Set<string>() };
  const needed = names(DynamicTag.needed);
  const interpreter = readInterpreter(layout);
  const stack = layout.segments.find(({ type }) => type === SegmentType.stack);
  return {
    ...imports,
    architecture,
    libc: libcOf([...needed, interpreter ?? ""]),
    interpreter,
    soname: names(DynamicTag.soname)[0],
    needed,
    rpath: searchPath(DynamicTag.rpath),
    runpath: searchPath(DynamicTag.runpath),
    stack: stack ? (stack.flags & EXECUTABLE ? "executable" : "plain") : "unmarked",
    loadSegments: layout.segments.filter(({ type }) => type === SegmentType.load),
    cpuLevel: architecture === "x86_64" ? x86Level(notes) : 1,
  };
}

export function isMuslLibc(name: string): boolean {
  return /^libc\.so$|^libc\.musl-\w+\.so\.1$|(^|\/)ld-musl-\w+\.so\.1$/.test(name);
}

export function isGlibcLoader(name: string): boolean {
  return /(^|\/)(ld-linux[\w-]*|ld64)\.so\.\d$/.test(name);
}

function libcOf(names: readonly string[]): Libc | null {
  if (names.some(isMuslLibc)) return "musl";
  const isGlibcPart = (name: string) =>
    /^lib(c|m)\.so\.6$|^lib(pthread\.so\.0|dl\.so\.2|rt\.so\.1)$/.test(name);
  return names.some((name) => isGlibcPart(name) || isGlibcLoader(name)) ? "glibc" : null;
}

function readInterpreter({ source, segments }: ElfLayout): string | undefined {
  const segment = segments.find(({ type, size }) => type === SegmentType.interpreter && size > 0);
  return (
    segment && stringAt(source.read(segment.offset, segment.size, "the interpreter's path"), 0, LONGEST_NAME)
  );
}
