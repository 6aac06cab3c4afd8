import type { Row } from "./row.ts";

/** A row for the method `name`, whose torch expression is also tried at every special value. */
export function unary(name: string, torch: string | undefined, rest: Partial<Row> = {}): Row {
  const shapes = [[[3, 37]], [[]], [[0, 3]]];
  return { name, call: (a) => a[name](), torch, shapes, specials: "crossed", ...rest };
}

export function binary(name: string, torch: string | undefined, rest: Partial<Row> = {}): Row {
  const shapes = [
    [
      [3, 37],
      [3, 37],
    ],
    [
      [2, 1, 5],
      [4, 1],
    ],
    [[], [3]],
    [[], []],
    [
      [0, 3],
      [1, 3],
    ],
  ];
  return { name, call: (a, b) => a[name](b), torch, shapes, specials: "crossed", ...rest };
}
