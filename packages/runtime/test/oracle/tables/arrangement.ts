import * as tp from "tenspool";
import type { Row } from "../row.ts";

/** Moving values is the same for every dtype, so one of each way of storing them is enough. */
const dtypes = ["float32", "complex64", "bfloat16", "int64", "bool"];
const cubes = [[[4, 3, 5]], [[2, 0, 1]]];

function arranging(name, call, torch, shapes = cubes, rest: Partial<Row> = {}): Row {
  return { name, call, torch, shapes, dtypes, ...rest };
}

const pairs = [
  [
    [3, 4],
    [3, 4],
  ],
  [
    [0, 2],
    [0, 2],
  ],
];
const matrices = [[[4, 6]], [[5, 2]], [[0, 3]]];
const offsets = [0, 1, -2, 9, -9];
const eachOffset = (name) => (a) => offsets.map((offset) => a[name]({ offset }));
const eachOffsetIn = (python) => `[${python} for k in [${offsets}]]`;

export const rows: Row[] = [
  arranging(
    "expandDims",
    (a) => [a.expandDims(), a.expandDims(-1), a.expandDims({ axis: [3, 0] })],
    "[a[None], a[..., None], a[None, :, :, None]]",
  ),
  arranging("squeeze", (a) => [a.squeeze(0), a.squeeze({ axis: [-1, 0] })], "[a[0], a[0, :, 0]]", [
    [[1, 3, 1]],
    [[1, 0, 1]],
  ]),
  arranging("squeeze every axis", (a) => a.squeeze(), "a.squeeze()", [[[1, 3, 1]], [[1]], [[]]], {
    traces: "known sizes",
  }),
  arranging(
    "flatten",
    (a) => [a.flatten(), a.flatten({ startAxis: 1 }), a.flatten({ endAxis: -2 }), a.sum().flatten()],
    "[a.flatten(), a.flatten(1), a.flatten(0, -2), a.sum().flatten()]",
  ),
  arranging(
    "flip",
    (a) => [a.flip(), a.flip({ axis: -1 }), a.flip([0, 1])],
    "[a.flip(0, 1, 2), a.flip(-1), a.flip(0, 1)]",
  ),
  arranging(
    "moveAxis",
    (a) => [a.moveAxis(0, -1), a.moveAxis([2, 0], [0, 1])],
    "[a.movedim(0, -1), a.movedim((2, 0), (0, 1))]",
  ),
  arranging("swapAxes", (a) => a.swapAxes(0, -1), "a.swapaxes(0, -1)"),
  arranging("matrixTranspose", (a) => a.matrixTranspose(), "a.mT"),
  arranging(
    "tile",
    (a) => [a.tile([2]), a.tile([2, 1, 3, 2]), a.tile([0, 1])],
    "[a.tile(2), a.tile(2, 1, 3, 2), a.tile(0, 1)]",
  ),
  arranging(
    "repeat",
    (a) => [a.repeat(2), a.repeat([3], { axis: -2 }), a.repeat(0, { axis: 0 })],
    "[a.repeat_interleave(2), a.repeat_interleave(3, -2), a[:0]]",
  ),
  arranging("repeat by a list", (a) => a.repeat([2, 0, 3], { axis: 1 }), "a[:, [0, 0, 2, 2, 2]]", [
    [[4, 3, 5]],
    [[0, 3]],
  ]),
  arranging(
    "repeat by a tensor",
    (a, b) => a.repeat(b, { axis: 1 }),
    "a.repeat_interleave(b, 1)",
    [
      [[2, 9], [9]],
      [[2, 3], [1]],
    ],
    { inputs: [{}, { dtype: "int64", range: [0, 4] }], traces: false },
  ),
  arranging(
    "roll",
    (a) => [
      a.roll(7),
      a.roll(-4, { axis: 1 }),
      a.roll([1, 12], { axis: [0, -1] }),
      a.roll(1, { axis: [0, 2] }),
    ],
    "[a.roll(7), a.roll(-4, 1), a.roll((1, 12), (0, -1)), a.roll((1, 1), (0, 2))]",
  ),
  arranging(
    "stack",
    (a, b) => [tp.stack([a, b]), tp.stack([a, b, a], { axis: -1 })],
    "[torch.stack([a, b]), torch.stack([a, b, a], -1)]",
    [...pairs, [[], []]],
    { dtypes: [...dtypes, ["int32", "float32"]] },
  ),
  arranging(
    "unstack",
    (a) => [...a.unstack(), ...a.unstack({ axis: -1 })],
    "[*a.unbind(), *a.unbind(-1)]",
    cubes,
    { traces: "known sizes" },
  ),
  arranging(
    "split",
    (a) => [...a.split(2), ...a.split([1, -1, 9], { axis: -1 })],
    "[*a.tensor_split(2), *a.tensor_split([1, -1, 9], -1)]",
    [[[4, 3, 5]], [[0, 2]]],
  ),
  arranging("splitWithSizes", (a) => a.splitWithSizes([2, 0, 3], { axis: 2 }), "a.split([2, 0, 3], 2)", [
    [[4, 3, 5]],
  ]),
  arranging("broadcastArrays", (a, b) => tp.broadcastArrays([a, b]), "torch.broadcast_tensors(a, b)", [
    [
      [2, 1, 3],
      [4, 1],
    ],
    [[], [0]],
  ]),
  arranging(
    "broadcastShapes",
    (a) => tp.zeros(tp.broadcastShapes([a.shape, [6, 1, 1, 1]])),
    "torch.zeros(torch.broadcast_shapes(a.shape, (6, 1, 1, 1)))",
    cubes,
    { traces: "known sizes", dtypes: ["bool"] },
  ),
  arranging(
    "meshgrid",
    (a, b) => [...tp.meshgrid([a, b, a]), ...tp.meshgrid([a, b], { indexing: "ij" })],
    '[*torch.meshgrid(a, b, a, indexing="xy"), *torch.meshgrid(a, b, indexing="ij")]',
    [
      [[3], [4]],
      [[0], [1]],
    ],
  ),
  arranging("tril", eachOffset("tril"), eachOffsetIn("a.tril(k)"), [...cubes, ...matrices]),
  arranging("triu", eachOffset("triu"), eachOffsetIn("a.triu(k)"), [...cubes, ...matrices]),
  arranging("diag", eachOffset("diag"), eachOffsetIn("a.diag(k)"), [[[4]], [[0]], ...matrices]),
  arranging(
    "diagonal",
    (a) => [...eachOffset("diagonal")(a), a.diagonal({ offset: 1, axis1: -1, axis2: 0 })],
    `${eachOffsetIn("a.diagonal(k)")} + [a.diagonal(1, -1, 0)]`,
  ),

  arranging("empty", (a) => tp.empty([tp.sizeOf(a, 1), 2], { dtype: a.dtype }), "a.new_zeros(a.shape[1], 2)"),
  arranging("emptyLike", (a) => tp.emptyLike(a), "torch.zeros_like(a)"),
  arranging(
    "eye",
    (a) => [tp.eye(3), tp.eye(tp.sizeOf(a, 0), { columns: tp.sizeOf(a, 1), offset: -1, dtype: a.dtype })],
    "[torch.eye(3), torch.tensor(np.eye(*a.shape, -1)).to(a.dtype)]",
    matrices,
  ),
  {
    name: "linspace",
    call: (a) => [
      tp.linspace(0.1, 0.7, tp.sizeOf(a, 0), { dtype: "float64" }),
      tp.linspace(3, -2, tp.sizeOf(a, 0), { endpoint: false }),
      tp.linspace(-5, 5, 4, { dtype: "int32" }),
    ],
    numpy:
      '[np.linspace(0.1, 0.7, len(a)), np.linspace(3, -2, len(a), False, dtype="f"), np.linspace(-5, 5, 4, dtype="i")]',
    shapes: [[[23]], [[1]], [[0]]],
    dtypes: ["float32"],
    exact: true,
  },
];
