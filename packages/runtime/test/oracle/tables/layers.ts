import * as tp from "tenspool";
import { nnRow } from "../nn-row.ts";
import type { Row } from "../row.ts";

const { nn } = tp;
const finite = { specials: false } as const;
const small = { range: [-1, 1] } as const;
const sdpa = "F.scaled_dot_product_attention";

function attention(variant: string, options, python: string, cases: string[], mask = {}): Row {
  return nnRow(`scaledDotProductAttention ${variant}`, [], `${sdpa}(a, b, c, ${python})`, cases, {
    ...finite,
    call: (a, b, c, d) => nn.scaledDotProductAttention(a, b, c, { ...options, mask: d }),
    inputs: [small, {}, {}, mask],
  });
}

export const rows: Row[] = [
  attention("plain", {}, "", ["2x3x5x4 2x3x6x4 2x3x6x2", "5x4 6x4 6x3", "2x5x4 1x6x4 6x3"]),
  attention("causal", { causal: true, scale: 0.3 }, "is_causal=True, scale=0.3", [
    "2x5x4 2x5x4 2x5x3",
    "3x4 5x4 5x2",
  ]),
  attention("with a bool mask", {}, "d", ["2x9x4 2x2x4 2x2x3 9x2", "2x2x3x4 2x2x5x4 2x2x5x4 2x1x1x5"], {
    dtype: "bool",
  }),
  attention("with a float mask", {}, "d", ["2x5x4 2x6x4 2x6x3 2x5x6"]),
  attention("with grouped queries", { groupedQuery: true }, "enable_gqa=True", ["2x6x3x4 2x2x5x4 2x2x5x3"]),
  nnRow("embedding", [{ paddingIndex: -2 }], "F.embedding(a, b, -2)", ["3x4 5x3", "- 5x3", "0 5x3"], {
    inputs: [{ dtype: "int64", range: [0, 5] }],
  }),
  nnRow("layerNorm", [], "F.layer_norm(a, (3, 7), b, c)", ["4x3x7 3x7 3x7", "3x7 3x7 3x7", "0x3x7 3x7 3x7"], {
    ...finite,
    call: (a, weight, bias) => nn.layerNorm(a, [3, 7], { weight, bias }),
  }),
  nnRow("layerNorm with a bias alone", [], "F.layer_norm(a, (7,), None, b, 0.1)", ["4x7 7"], {
    call: (a, bias) => nn.layerNorm(a, 7, { bias, epsilon: 0.1 }),
  }),
  nnRow("rmsNorm", [], "F.rms_norm(a, (7,), b)", ["2x4x7 7"], {
    call: (a, weight) => nn.rmsNorm(a, 7, { weight }),
  }),
  nnRow("groupNorm", [], "F.group_norm(a, 2, b, c)", ["3x4x3x2 4 4", "3x10 10 10"], {
    ...finite,
    call: (a, weight, bias) => nn.groupNorm(a, 2, { weight, bias }),
  }),
  nnRow("batchNorm in training", [], "F.batch_norm(a, None, None, b, c, True)", ["3x4x3x2 4 4", "7x3 3 3"], {
    ...finite,
    call: (a, weight, bias) => nn.batchNorm(a, null, null, { weight, bias, training: true }),
  }),
  nnRow("batchNorm in evaluation", [], "F.batch_norm(a, b.detach(), c.detach(), d, e)", ["3x4x5 4 4 4 4"], {
    ...finite,
    call: (a, b, c, weight, bias) => nn.batchNorm(a, b, c, { weight, bias }),
    inputs: [{}, {}, { range: [0.5, 3] }],
  }),
];
