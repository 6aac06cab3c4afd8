import { nnRow } from "../nn-row.ts";
import type { Row } from "../row.ts";

function activation(name: string, python: string, options?: object, rest: Partial<Row> = {}): Row {
  return nnRow(name, options ? [options] : [], `F.${python}`, ["3x37"], {
    inputs: [{ range: [-7, 7] }],
    ...rest,
  });
}

export const rows: Row[] = [
  // PyTorch's vectorised kernel gives NaN at infinity, where its plain one gives infinity.
  activation("gelu", "gelu(a.double()).to(a.dtype)"),
  activation("gelu by tanh", 'gelu(a, approximate="tanh")', { approximate: "tanh" }),
  activation("silu", "silu(a)"),
  activation("mish", "mish(a)"),
  activation("selu", "selu(a)"),
  activation("elu", "elu(a, 0.5)", { alpha: 0.5 }),
  activation("celu", "celu(a, 2.0)", { alpha: 2 }),
  activation("leakyRelu", "leaky_relu(a)"),
  activation("softplus", "softplus(a, 2, 5)", { beta: 2, threshold: 5 }),
  activation("softsign", "softsign(a)"),
  activation("logSigmoid", "logsigmoid(a)"),
  activation("hardtanh", "hardtanh(a)"),
  activation("relu6", "relu6(a)"),
  // Its definition, since PyTorch's own gradient rounds 1/6 to float32.
  activation("hardsigmoid", "relu6(a + 3) / 6"),
  activation("hardswish", "hardswish(a)"),
  nnRow("glu", [{ axis: 0 }], "F.glu(a, 0)", ["4x9"]),
  nnRow("prelu", [], "F.prelu(a, b)", ["2x3x5 3", "2x3 1", "4 1"]),
];
