import * as tp from "tenspool";
import { everyDType, type Row } from "../row.ts";

/** Moves values about, for which one expression serves both libraries unless `numpy` is given. */
function moving(name, call, torch, shapes, rest: Partial<Row> = {}): Row {
  return { name, call, torch, numpy: torch, shapes, dtypes: everyDType, exact: true, ...rest };
}

export const rows: Row[] = [
  moving("reshape", (a) => a.reshape([3, -1, 2]), "a.reshape(3, -1, 2)", [[[4, 3, 5]], [[6]], [[0, 5]]]),
  moving(
    "transpose",
    (a) => [a.transpose(), a.transpose([1, -1, 0])],
    "[a.permute(2, 1, 0), a.permute(1, 2, 0)]",
    [[[4, 3, 5]], [[0, 1, 2]]],
    {
      numpy: "[a.T, a.transpose(1, 2, 0)]",
    },
  ),
  moving(
    "broadcastTo",
    (a) => a.broadcastTo([2, 3, 4]),
    "a.broadcast_to(2, 3, 4)",
    [[[3, 1]], [[]], [[2, 3, 4]]],
    {
      numpy: "np.broadcast_to(a, (2, 3, 4))",
    },
  ),
  moving(
    "slice",
    (a) => [a.slice(-1), a.slice([1], [0, -1, 2]), a.slice(null, [3, 1])],
    "[a[-1], a[1:, 0:-1:2], a[:, 3:1]]",
    [[[4, 7, 2]], [[1, 0]]],
  ),
  moving(
    "slice backwards",
    (a) => a.slice([null, null, -1], [-2, 0, -2]),
    "a.flip(0)[:, [5, 3, 1]]",
    [[[4, 7]]],
    {
      numpy: "a[::-1, -2:0:-2]",
    },
  ),
  moving("stopGradient", (a) => a.stopGradient(), "a.detach()", [[[3, 4]], [[]]], { numpy: "a" }),
  moving(
    "concat",
    (a, b) => tp.concat([a, b, a], { axis: 1 }),
    "torch.cat([a, b, a], 1)",
    [
      [
        [3, 2, 5],
        [3, 4, 5],
      ],
      [
        [2, 0],
        [2, 1],
      ],
    ],
    {
      numpy: "np.concatenate([a, b, a], 1)",
      dtypes: [...everyDType, ["int32", "float32"], ["float32", "float64"]],
    },
  ),
  moving(
    "take",
    (a, b) => [a.take(b), a.take(b, { axis: 1 })],
    "[a[b], a[:, b]]",
    [
      [
        [4, 4, 3],
        [2, 5],
      ],
      [[4, 5], []],
      [[4, 4], [0]],
    ],
    {
      inputs: [{}, { dtype: "int64", range: [-4, 4] }],
    },
  ),
  moving(
    "takeAlongAxis",
    (a, b) => a.takeAlongAxis(b, { axis: 1 }),
    "a.take_along_dim(b.long(), 1)",
    [
      [
        [3, 4, 2],
        [3, 7, 2],
      ],
      [
        [1, 4],
        [3, 2],
      ],
      [
        [3, 4],
        [1, 2],
      ],
      [
        [3, 4],
        [3, 0],
      ],
    ],
    {
      numpy: "np.take_along_axis(a, b, 1)",
      inputs: [{}, { dtype: "int32", range: [0, 4] }],
    },
  ),
];
