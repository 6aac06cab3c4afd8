/** One use of an op, with a key for each value through which a gradient can flow. */
export interface Step<Key> {
  readonly inputs: readonly (Key | undefined)[];
  readonly outputs: readonly (Key | undefined)[];
}

export interface Backward<Entry, Gradient> {
  /** Gives the gradients of the wanted inputs, in order. */
  pull(
    entry: Entry,
    wanted: readonly boolean[],
    cotangents: readonly (Gradient | undefined)[],
  ): readonly Gradient[];
  add(a: Gradient, b: Gradient): Gradient;
  /** Told of each gradient that is no longer needed. */
  release?(gradient: Gradient): void;
}

/** Reverse-mode differentiation, for tapes and graphs alike. A source with no path gets undefined. */
export function backpropagate<Key, Entry extends Step<Key>, Gradient>(
  entries: readonly Entry[],
  seeds: Iterable<readonly [Key, Gradient]>,
  sources: readonly Key[],
  { pull, add, release }: Backward<Entry, Gradient>,
): (Gradient | undefined)[] {
  const asked = new Set<Key | undefined>(sources);
  const reached = new Set(asked);
  for (const { inputs, outputs } of entries) {
    if (!inputs.some((key) => reached.has(key))) continue;
    for (const key of outputs) if (key !== undefined) reached.add(key);
  }

  const gradients = new Map<Key | undefined, Gradient>();
  const accumulate = (key: Key | undefined, gradient: Gradient): void => {
    const earlier = gradients.get(key);
    gradients.set(key, earlier === undefined ? gradient : add(earlier, gradient));
    if (earlier === undefined) return;
    release?.(earlier);
    release?.(gradient);
  };
  for (const [key, seed] of seeds) accumulate(key, seed);

  for (let position = entries.length - 1; position >= 0; position--) {
    const entry = entries[position];
    const cotangents = entry.outputs.map((key) => gradients.get(key));
    const wanted = entry.inputs.map((key) => reached.has(key));
    if (!wanted.includes(true) || cotangents.every((cotangent) => cotangent === undefined)) continue;
    const pulled = pull(entry, wanted, cotangents);
    entry.inputs
      .filter((_, input) => wanted[input])
      .forEach((key, each) => void accumulate(key, pulled[each]));
    cotangents.forEach((cotangent, output) => {
      if (cotangent === undefined || asked.has(entry.outputs[output])) return;
      gradients.delete(entry.outputs[output]);
      release?.(cotangent);
    });
  }
  return sources.map((key) => gradients.get(key));
}
