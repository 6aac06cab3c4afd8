import picomatch from "picomatch";

/** A shell-style pattern in which `*` also matches slashes. It may fit a whole path or its last part. */
export function matcher(pattern: string): (name: string) => boolean {
  if (pattern === "") return () => false;
  const isMatch = picomatch(pattern, { bash: true, dot: true, nonegate: true, windows: false });
  return (name) => isMatch(name) || isMatch(name.replace(/^.*\//s, ""));
}

/** Several patterns, which remember whether they ever matched. */
export class PatternSet {
  readonly #matchers: ReadonlyMap<string, (name: string) => boolean>;
  readonly #used = new Set<string>();

  constructor(patterns: readonly string[] = []) {
    this.#matchers = new Map(patterns.map((pattern) => [pattern, matcher(pattern)]));
  }

  matches(name: string): boolean {
    const matching = [...this.#matchers].filter(([, matches]) => matches(name));
    for (const [pattern] of matching) this.#used.add(pattern);
    return matching.length > 0;
  }

  unused(): string[] {
    return [...this.#matchers.keys()].filter((pattern) => !this.#used.has(pattern));
  }
}
