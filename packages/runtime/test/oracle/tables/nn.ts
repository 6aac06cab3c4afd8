import * as tp from "tenspool";
import { floats, type Row } from "../row.ts";

function crossEntropy(variant, options, python, rest: Partial<Row> = {}): Row {
  return {
    name: `nn.crossEntropy ${variant}`,
    call: (a, b) => tp.nn.crossEntropy(a, b, options),
    torch: `F.cross_entropy(a, b, ${python})`,
    shapes: [
      [[6, 5], [6]],
      [[5], []],
      [
        [2, 5, 3],
        [2, 3],
      ],
      [[0, 5], [0]],
    ],
    inputs: [{}, { dtype: "int64", range: [0, 5] }],
    dtypes: floats,
    ...rest,
  };
}

export const rows: Row[] = [
  {
    name: "nn.linear",
    call: tp.nn.linear,
    torch: "F.linear(a, b, c)",
    shapes: [
      [[6, 5], [4, 5], [4]],
      [[2, 3, 5], [4, 5], [4]],
      [[5], [1, 5], [1]],
      [[0, 5], [4, 5], [4]],
    ],
    dtypes: floats,
  },
  {
    name: "nn.linear without a bias",
    call: tp.nn.linear,
    torch: "F.linear(a, b)",
    shapes: [
      [
        [6, 5],
        [4, 5],
      ],
    ],
    dtypes: floats,
  },
  crossEntropy("of labels", {}, ""),
  crossEntropy("per example", { reduction: "none" }, 'reduction="none"'),
  crossEntropy(
    "summed and smoothed",
    { reduction: "sum", labelSmoothing: 0.1 },
    'reduction="sum", label_smoothing=0.1',
  ),
  crossEntropy(
    "with an ignored label",
    { ignoreIndex: 2, labelSmoothing: 0.1 },
    "ignore_index=2, label_smoothing=0.1",
  ),
  crossEntropy("of probabilities", { labelSmoothing: 0.2 }, "label_smoothing=0.2", {
    shapes: [
      [
        [6, 5],
        [6, 5],
      ],
      [[5], [5]],
    ],
    inputs: [{}, { range: [0, 0.4], specials: false }],
  }),
];
