import * as tp from "tenspool";
import { complexes, type Row } from "../row.ts";

const dtypes = ["float32", "complex64", "float16", "int64", "uint8", "bool"];
const ordered = ["float32", "float64", "bfloat16", "int8", "int64"];
const indices = { dtype: "int64", range: [0, 4] };
const mask = { dtype: "bool" };
const byElement = [
  [
    [3, 4, 2],
    [3, 7, 2],
    [3, 7, 2],
  ],
  [
    [5, 4],
    [2, 3],
    [2, 3],
  ],
  [
    [3, 4],
    [3, 0],
    [3, 0],
  ],
];
const byEntry = [
  [[3, 4, 2], [7], [3, 7, 2]],
  [[3, 4], [0], [3, 0]],
];
const updating = { inputs: [{}, indices], dtypes };
/** PyTorch passes a gradient to the values that lose. Writing them one at a time does not. */
const lastWins = (write) =>
  `(lambda x, b, c: ([x] + [x := ${write} for i in range(c.shape[1])])[-1])(a, b, c)`;
const eager = { traces: false, shapes: [[[4, 3, 5]], [[7]], [[0, 2]]], inputs: [{ range: [-2, 3] }], dtypes };
const distinct = (name, fields): Row => ({
  name,
  call: (a) => (fields.length === 1 ? a[name]() : Object.values(a[name]())),
  numpy: `[(u := np.unique(a, True, True, True, equal_nan=False))[0], ${fields.slice(1).map((at) => `u[${at}]`)}]`,
  ...eager,
  shapes: [...eager.shapes, [[]]],
  dtypes: ["int32", "float32", "uint64", "bool", "complex64"],
});

export const rows: Row[] = [
  {
    name: "gather",
    call: (a, b) => [a.gather(b, { axis: 1 }), a.gather(b.sub(4), { axis: 1 })],
    torch: "[a.gather(1, b)] * 2",
    shapes: byElement.map((shapes) => shapes.slice(0, 2)),
    ...updating,
  },
  {
    name: "scatterAdd",
    call: (a, b, c) => a.scatterAdd(b, c, { axis: 1 }),
    torch: "a.scatter_add(1, b, c)",
    shapes: byElement,
    ...updating,
  },
  {
    name: "scatter",
    call: (a, b, c) => [a.scatter(b, c, { axis: 1 }), a.scatter(b, true, { axis: 1 })],
    torch: `[${lastWins("x.scatter(1, b[:, i:i + 1], c[:, i:i + 1])")}, a.scatter(1, b, 1)]`,
    shapes: byElement,
    ...updating,
  },
  {
    name: "indexAdd",
    call: (a, b, c) => a.indexAdd(b, c, { axis: 1 }),
    torch: "a.index_add(1, b, c)",
    shapes: byEntry,
    ...updating,
  },
  {
    name: "indexCopy",
    call: (a, b, c) => a.indexCopy(b, c, { axis: 1 }),
    torch: lastWins("x.index_copy(1, b[i:i + 1], c[:, i:i + 1])"),
    shapes: byEntry,
    ...updating,
  },
  {
    name: "sliceUpdate",
    call: (a, b) => [a.sliceUpdate([-1, [1, null, 2]], b), a.sliceUpdate([null, 0], false)],
    torch:
      "[(x := a.clone(), x.__setitem__((-1, slice(1, None, 2)), b))[0], a.index_fill(1, torch.tensor(0), 0)]",
    shapes: [
      [
        [3, 5, 2],
        [2, 2],
      ],
      [[2, 6], []],
    ],
    dtypes,
  },
  {
    name: "maskedFill",
    call: (a, b) => a.maskedFill(b, -Infinity),
    torch: "a.masked_fill(b, -np.inf)",
    shapes: [[[3, 5], [5]]],
    inputs: [{}, mask],
    dtypes: ["float32", "float16"],
  },
  {
    name: "oneHot",
    call: (a) => [a.oneHot(5), a.oneHot(4, { dtype: "float32" })],
    torch: "[F.one_hot(a.long(), 5), F.one_hot(a.long(), 4).float()]",
    shapes: [[[3, 5]], [[]], [[0]]],
    inputs: [{ range: [0, 4] }],
    dtypes: ["int64", "uint8"],
    refuses: ["float32"],
    specials: false,
  },
  {
    name: "topK",
    call: (a) => [a.topK(2), a.topK(3, { axis: 0, largest: false }), a.topK(0)].flatMap(Object.values),
    torch:
      "[x.narrow(axis, 0, k) for k, axis, down in [(2, -1, True), (3, 0, False), (0, -1, True)] for x in a.sort(stable=True, dim=axis, descending=down)]",
    shapes: [[[3, 19]], [[4, 150]], [[3]]],
    dtypes: ordered,
    refuses: complexes,
  },
  {
    name: "searchSorted",
    call: (a, b) => [a.sort().searchSorted(b), a.sort().searchSorted(b, { side: "right" })],
    numpy: '[np.searchsorted(np.sort(a), b, side) for side in ("left", "right")]',
    shapes: [
      [[21], [4, 9]],
      [[8], [30]],
      [[1], []],
      [[0], [3]],
    ],
    dtypes: [...ordered, "uint64", ["int32", "float64"]],
  },
  {
    name: "searchSorted by rows",
    call: (a, b) => a.sort().searchSorted(b),
    torch: "torch.searchsorted(a.sort()[0], b)",
    shapes: [
      [
        [2, 3, 6],
        [2, 3, 9],
      ],
    ],
    dtypes: ["int32"],
  },
  {
    name: "isIn",
    call: (a, b) => [a.isIn(b), a.isIn(b, { invert: true })],
    numpy: "[np.isin(a, b), np.isin(a, b, invert=True)]",
    shapes: [
      [
        [9, 9],
        [5, 8],
      ],
      [[30], [9]],
      [[], [0]],
    ],
    inputs: [{ range: [-30, 30] }, { range: [-20, 20] }],
    dtypes: ["int32", "float32", "uint64", "complex64"],
  },
  {
    name: "nonzero",
    call: tp.nonzero,
    torch: "a.nonzero(as_tuple=True)",
    ...eager,
    dtypes: dtypes.toReversed(),
  },
  { name: "argwhere", call: tp.argwhere, torch: "a.argwhere()", ...eager, dtypes: ["int32"] },
  {
    name: "maskedSelect",
    call: tp.maskedSelect,
    torch: "a[b]",
    ...eager,
    shapes: [
      [
        [4, 3, 5],
        [4, 3],
      ],
      [[9], [9]],
      [[3], []],
      [[0, 2], [0]],
    ],
    inputs: [{}, mask],
  },
  distinct("unique", [0]),
  distinct("uniqueCounts", [0, 3]),
  distinct("uniqueInverse", [0, 2]),
  distinct("uniqueAll", [0, 1, 2, 3]),
  {
    name: "bincount",
    call: (a, b) => [a.bincount(), a.bincount({ weights: b, minLength: 6 })],
    torch: "[a.bincount(), a.bincount(b, 6).to(b.dtype)]",
    shapes: [
      [[30], [30]],
      [[0], [0]],
    ],
    inputs: [indices],
    dtypes: ["float32", "float64"],
    gradients: false,
    traces: false,
  },
];
