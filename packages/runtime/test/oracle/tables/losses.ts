import * as tp from "tenspool";
import { nnRow } from "../nn-row.ts";
import type { Row } from "../row.ts";

const { nn } = tp;
const finite = { specials: false } as const;
const pair = ["4x5 4x5"];
const share = { range: [0.05, 0.95] } as const;
const positive = { range: [0.5, 2] } as const;
const label = { dtype: "int64", range: [0, 5] } as const;

function weighted(name: string, options, python: string, cases: string[], target): Row {
  return nnRow(name, [], `F.${python}`, cases, {
    ...finite,
    call: (a, b, weight) => nn[name.split(" ")[0]](a, b, { ...options, weight }),
    inputs: [{}, target, positive],
  });
}

export const rows: Row[] = [
  nnRow("mseLoss", [], "F.mse_loss(a, b)", [...pair, "- -", "0x3 0x3"]),
  nnRow("l1Loss", [{ reduction: "sum" }], 'F.l1_loss(a, b, reduction="sum")', pair),
  nnRow("huberLoss", [{ delta: 2, reduction: "none" }], 'F.huber_loss(a, b, "none", 2.0)', pair),
  nnRow("smoothL1Loss", [{ beta: 0.5 }], "F.smooth_l1_loss(a, b, beta=0.5)", pair),
  nnRow("klDiv", [{ reduction: "batchmean" }], 'F.kl_div(a, b, reduction="batchmean")', pair, {
    ...finite,
    inputs: [{}, share],
  }),
  nnRow("klDiv of logarithms", [{ logTarget: true }], "F.kl_div(a, b, log_target=True)", pair, finite),
  nnRow("binaryCrossEntropy", [], "F.binary_cross_entropy(a, b, c.detach())", ["4x5 4x5 5"], {
    ...finite,
    call: (a, b, c) => nn.binaryCrossEntropy(a, b, { weight: c.stopGradient() }),
    inputs: [share, share, positive],
  }),
  nnRow("binaryCrossEntropyWithLogits", [], "F.binary_cross_entropy_with_logits(a, b)", pair, {
    ...finite,
    inputs: [{ range: [-120, 120] }, share],
  }),
  nnRow(
    "binaryCrossEntropyWithLogits weighted",
    [],
    "F.binary_cross_entropy_with_logits(a, b, c.detach(), pos_weight=d.detach())",
    ["4x5 4x5 4x1 5"],
    {
      ...finite,
      call: (a, b, c, d) =>
        nn.binaryCrossEntropyWithLogits(a, b, { weight: c.stopGradient(), posWeight: d.stopGradient() }),
      inputs: [{}, share, positive, positive],
    },
  ),
  nnRow("nllLoss", [], "F.nll_loss(a, b)", ["6x5 6", "5 -", "2x5x3 2x3"], { inputs: [{}, label] }),
  weighted("nllLoss weighted", {}, "nll_loss(a, b, c.detach())", ["6x5 6 5"], label),
  weighted(
    "crossEntropy weighted",
    { ignoreIndex: 2, labelSmoothing: 0.1 },
    "cross_entropy(a, b, c.detach(), ignore_index=2, label_smoothing=0.1)",
    ["9x5 9 5", "2x5x3 2x3 5"],
    label,
  ),
  weighted(
    "crossEntropy of probabilities, weighted",
    { labelSmoothing: 0.1 },
    "cross_entropy(a, b, c.detach(), label_smoothing=0.1)",
    ["6x5 6x5 5"],
    share,
  ),
];
