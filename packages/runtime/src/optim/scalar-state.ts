import { tensor } from "../ops/creation.ts";
import { matchState, type StateDict } from "../state-dict.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Numbers as entries of a state dictionary. */
export function scalarState(numbers: Readonly<Record<string, number>>): Record<string, Tensor> {
  return Object.fromEntries(
    Object.entries(numbers).map(([name, value]) => [
      name,
      tensor(value, { dtype: "float64", device: "cpu" }),
    ]),
  );
}

/** Reads back the numbers of a dictionary that has the same names as `like`. */
export function readScalars(state: StateDict, like: StateDict): Record<string, number> {
  const { values } = matchState(
    state,
    like,
    true,
    "It must come from a scheduler of the same kind and groups.",
  );
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.item()]));
}
