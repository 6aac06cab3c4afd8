import { deeper } from "../errors.ts";

const negativeZero = Symbol("-0");
const endOfGroup = Symbol("end");

/** A map from sequences of keys, which looks up without building a string or allocating. */
export class Trie<Value> {
  value: Value | undefined = undefined;
  // Most nodes have one child, or are asked for the same one again.
  #recentKey: unknown = undefined;
  #recent: Trie<Value> | undefined = undefined;
  #children: Map<unknown, Trie<Value>> | undefined = undefined;

  /** Steps by identity. */
  child(key: unknown): Trie<Value> {
    if (this.#recent !== undefined) {
      if (key === this.#recentKey) return this.#recent;
      this.#children ??= new Map([[this.#recentKey, this.#recent]]);
    }
    let child = this.#children?.get(key);
    if (child === undefined) {
      child = new Trie();
      this.#children?.set(key, child);
    }
    this.#recentKey = key;
    this.#recent = child;
    return child;
  }

  /** Steps by content through arrays and plain objects, and by identity through all else. */
  descend(data: unknown, depth = 0): Trie<Value> {
    if (typeof data !== "object" || data === null)
      return this.child(Object.is(data, -0) ? negativeZero : data);
    let node: Trie<Value>;
    if (Array.isArray(data)) {
      node = this.child(Array);
      for (const item of data) node = node.descend(item, deeper(depth));
    } else if (Object.getPrototypeOf(data) === Object.prototype) {
      node = this.child(Object);
      for (const key in data)
        node = node.child(key).descend((data as Record<string, unknown>)[key], deeper(depth));
    } else return this.child(data);
    return node.child(endOfGroup);
  }
}
