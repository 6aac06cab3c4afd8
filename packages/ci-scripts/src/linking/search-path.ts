/** What follows `$ORIGIN` in a search path entry, or undefined if the entry does not start with it. */
export function afterOrigin(entry: string): string | undefined {
  const match = /^\$(?:ORIGIN|\{ORIGIN\})(\/.*)?$/s.exec(entry);
  return match ? (match[1] ?? "") : undefined;
}

/** An entry that names a place on the build machine, or the user's working directory. */
export function isLeaked(entry: string): boolean {
  return afterOrigin(entry) === undefined;
}
