import { deeper } from "@tenspool/compiler";
import { Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable.ts";

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Rebuilds nested arrays and plain objects with each of the other values replaced, in a fixed order. */
export function mapLeaves(tree: unknown, replace: (leaf: unknown) => unknown, depth = 0): unknown {
  if (Array.isArray(tree)) return tree.map((item) => mapLeaves(item, replace, deeper(depth)));
  if (!isPlainObject(tree)) return replace(tree);
  return Object.fromEntries(
    Object.entries(tree).map(([key, item]) => [key, mapLeaves(item, replace, deeper(depth))]),
  );
}

export function mapTensors(tree: unknown, replace: (tensor: Tensor, position: number) => unknown): unknown {
  let position = 0;
  return mapLeaves(tree, (leaf) => (leaf instanceof Tensor ? replace(leaf, position++) : leaf));
}

export function tensorsIn(tree: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  mapTensors(tree, (tensor) => tensors.push(tensor));
  return tensors;
}

/** Whether two trees differ only in their tensors. */
export function sameStructure(a: unknown, b: unknown): boolean {
  if (a instanceof Tensor || b instanceof Tensor) return a instanceof Tensor && b instanceof Tensor;
  if (!(Array.isArray(a) && Array.isArray(b)) && !(isPlainObject(a) && isPlainObject(b)))
    return Object.is(a, b);
  const [first, second] = [Object.entries(a), Object.entries(b)];
  return (
    first.length === second.length &&
    first.every(
      ([key, item], position) => key === second[position][0] && sameStructure(item, second[position][1]),
    )
  );
}

/** The tree with each variable replaced by its present value. */
export function withValues<Tree>(tree: Tree): Tree {
  if (!tensorsIn(tree).some((tensor) => tensor instanceof Variable)) return tree;
  return mapTensors(tree, (tensor) => (tensor instanceof Variable ? tensor.read() : tensor)) as Tree;
}
