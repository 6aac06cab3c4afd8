import { nnRow } from "../nn-row.ts";
import type { Row } from "../row.ts";

// Whether a zero of padding meets an infinite weight is up to the algorithm, so there are no special values.
const finite = { specials: false } as const;

function conv(name: string, options, python: string, ...cases: string[]): Row {
  const f = name.split(" ")[0].replace("Transpose", "_transpose");
  return nnRow(name, [options], `F.${f}(a, b, c, ${python})`, cases, finite);
}

export const rows: Row[] = [
  conv("conv2d", {}, "", "2x3x7x6 4x3x3x2 4", "2x1x6x9 3x1x3x3 3", "3x4x4 2x3x1x1 2", "0x3x4x4 2x3x4x4 2"),
  conv(
    "conv2d strided, padded and dilated",
    { stride: [2, 3], padding: [1, 2], dilation: [2, 1] },
    "(2, 3), (1, 2), (2, 1)",
    "2x3x9x8 4x3x3x2 4",
    "1x2x3x9 2x2x2x5 2",
  ),
  conv(
    "conv2d the same size",
    { padding: "same", dilation: [1, 3] },
    '1, "same", (1, 3)',
    "2x2x5x6 3x2x4x2 3",
  ),
  conv(
    "conv2d in groups, and depthwise",
    { groups: 3, stride: 2, padding: 1 },
    "2, 1, 1, 3",
    "2x3x7x6 3x1x3x3 3",
    "2x3x7x6 6x1x3x2 6",
    "2x6x5x6 9x2x3x3 9",
    "1x3x4x4 3x1x1x1 3",
  ),
  nnRow("conv2d without a bias", [{ padding: "valid" }], "F.conv2d(a, b)", ["2x3x5x5 2x3x2x2"], finite),
  conv("conv1d", { stride: 2, padding: 3, dilation: 2 }, "2, 3, 2", "2x3x11 4x3x3 4", "3x16 2x3x9 2"),
  conv("conv1d depthwise", { groups: 4, padding: "same", dilation: 2 }, '1, "same", 2, 4', "2x4x9 4x1x4 4"),
  conv(
    "convTranspose2d",
    { stride: [2, 3], padding: [1, 0], outputPadding: [1, 2] },
    "(2, 3), (1, 0), (1, 2)",
    "2x3x4x3 3x2x3x2 2",
    "3x2x2 3x1x4x4 1",
  ),
  conv(
    "convTranspose1d in groups",
    { groups: 2, dilation: 3, padding: 1, outputPadding: 2 },
    "1, 1, 2, 2, 3",
    "2x4x5 4x3x3 6",
    "2x2x5 2x1x2 2",
  ),
  nnRow("maxPool2d", [2], "F.max_pool2d(a, 2)", ["2x3x7x6", "3x4x4", "0x2x2x2"]),
  nnRow(
    "maxPool2d overlapping",
    [[3, 2], { stride: [2, 1], padding: 1, dilation: [1, 2], ceilMode: true }],
    "F.max_pool2d(a, (3, 2), (2, 1), 1, (1, 2), True)",
    ["2x3x8x6"],
  ),
  nnRow("maxPool1d", [3, { stride: 2, ceilMode: true }], "F.max_pool1d(a, 3, 2, ceil_mode=True)", [
    "2x3x8",
    "2x2",
  ]),
  nnRow("avgPool2d", [3, { stride: 2, padding: 1, ceilMode: true }], "F.avg_pool2d(a, 3, 2, 1, True)", [
    "2x3x8x7",
  ]),
  nnRow(
    "avgPool1d",
    [2, { padding: 1, countIncludePad: false, ceilMode: true }],
    "F.avg_pool1d(a, 2, 2, 1, True, False)",
    ["2x3x7", "3x4"],
  ),
  nnRow("adaptiveAvgPool2d", [[3, 2]], "F.adaptive_avg_pool2d(a, (3, 2))", [
    "2x3x7x5",
    "2x6x4",
    "1x2x2x4",
    "1x2x6x3",
  ]),
  nnRow("adaptiveMaxPool2d", [3], "F.adaptive_max_pool2d(a, 3)", ["2x3x7x5", "2x6x3"]),
  nnRow("adaptiveAvgPool1d", [1], "F.adaptive_avg_pool1d(a, 1)", ["2x3x7"]),
  nnRow("adaptiveMaxPool1d", [4], "F.adaptive_max_pool1d(a, 4)", ["2x3x10", "2x3"]),
];
