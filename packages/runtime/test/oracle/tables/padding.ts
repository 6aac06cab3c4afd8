import { everyDType, type Row } from "../row.ts";

const widths = [
  [0, 0],
  [2, 1],
  [1, 3],
];

export const rows: Row[] = [
  {
    name: "pad",
    call: (a) => [a.pad(widths), a.pad(1, { value: 1 })],
    torch: "[F.pad(a, (1, 3, 2, 1)), F.pad(a, (1,) * 6, value=1)]",
    shapes: [[[2, 4, 5]], [[1, 0, 2]]],
    dtypes: everyDType,
    exact: true,
  },
  {
    name: "pad from the tensor",
    call: (a) => ["reflect", "edge", "wrap"].map((mode) => a.pad(widths, { mode })),
    torch: '[F.pad(a[None], (1, 3, 2, 1), mode)[0] for mode in ("reflect", "replicate", "circular")]',
    shapes: [[[2, 4, 5]]],
    dtypes: ["float32", "complex64"],
    exact: true,
  },
  {
    name: "pad by more than the size",
    call: (a) => ["reflect", "edge", "wrap"].map((mode) => a.pad(7, { mode })),
    numpy: '[np.pad(a, 7, mode) for mode in ("reflect", "edge", "wrap")]',
    shapes: [[[3, 2]], [[1]]],
    dtypes: ["int16", "bool"],
  },
];
