import * as tp from "tenspool";
import { numeric, type Row } from "../row.ts";

export const rows: Row[] = [
  {
    name: "matmul",
    call: tp.matmul,
    torch: "a @ b",
    numpy: "a @ b",
    shapes: [
      [
        [2, 5, 7],
        [2, 7, 3],
      ],
      [
        [5, 7],
        [7, 3],
      ],
      [[7], [7]],
      [[7], [2, 7, 3]],
      [[2, 5, 7], [7]],
      [
        [2, 3, 4],
        [4, 5],
      ],
      [
        [3, 4],
        [2, 4, 5],
      ],
      [
        [2, 1, 3, 4],
        [3, 4, 1],
      ],
      [
        [1, 1],
        [1, 1],
      ],
      [
        [2, 0],
        [0, 3],
      ],
      [
        [0, 2, 3],
        [3, 4],
      ],
    ],
    dtypes: numeric,
    refuses: ["bool"],
  },
];
