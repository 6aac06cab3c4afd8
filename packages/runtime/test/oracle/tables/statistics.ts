import { complexes, type Row } from "../row.ts";

const shapes = [[[4, 3, 19]], [[2, 2, 1]]];
const floats = ["float32", "float64", "float16"];
const inexact = [...floats, "complex64"];
const orders = [2, 1, 0, 3, 0.5, -1, Infinity, -Infinity];

/** The reference works in 64 bits: in 32, PyTorch's gradient is the less accurate where elements are close. */
function spread(name, python): Row {
  const calls = [
    `x.${python}(correction=0)`,
    `x.${python}(-1, correction=0, keepdim=True)`,
    `x.${python}((0, 2))`,
  ];
  return {
    name,
    call: (a) => [a[name](), a[name]({ axis: -1, keepDims: true }), a[name]({ axis: [0, 2], correction: 1 })],
    torch: `[y.to(a.real.dtype) for x in [a.cdouble() if a.is_complex() else a.double()] for y in [${calls}]]`,
    shapes,
    dtypes: inexact,
  };
}

export const rows: Row[] = [
  spread("variance", "var"),
  spread("std", "std"),
  {
    name: "var far from 0",
    call: (a) => a.var(),
    torch: "a.double().var(correction=0).float()",
    shapes: [[[500]]],
    inputs: [{ range: [990, 1010] }],
    dtypes: ["float32"],
    specials: false,
    gradients: false,
  },
  {
    name: "logSumExp",
    call: (a) => [
      a.logSumExp(),
      a.logSumExp({ axis: 1, keepDims: true }),
      a.mul(100).logSumExp({ axis: -1 }).div(100),
    ],
    torch: "[a.logsumexp((0, 1, 2)), a.logsumexp(1, True), (a * 100).logsumexp(-1) / 100]",
    shapes: [...shapes, [[2, 0, 3]]],
    dtypes: ["float64", "float32"],
    refuses: complexes,
  },
  {
    name: "countNonzero",
    call: (a) => [a.countNonzero(), a.countNonzero({ axis: [0, -1] })],
    torch: "[a.count_nonzero(), a.count_nonzero((0, -1))]",
    shapes: [...shapes, [[0, 2, 3]]],
    dtypes: ["int32", "bool", ...inexact],
  },
  {
    name: "norm",
    call: (a) => [a.norm(), ...orders.map((ord) => a.norm({ ord, axis: -1 }))],
    torch: `[a.norm()] + [torch.linalg.vector_norm(a, float(p), -1) for p in "${orders}".split(",")]`,
    shapes,
    dtypes: ["float64", "float32", "complex128"],
  },
  {
    name: "norm of zeros",
    call: (a) => [a.mul(0).norm(), a.mul(0).norm({ ord: 3 }), a.mul(0).std()],
    torch: "[(a * 0).norm(), (a * 0).norm(3), (a * 0).std(correction=0)]",
    shapes: [[[4]]],
    dtypes: ["float32"],
    specials: false,
  },
  {
    name: "median",
    call: (a) => [a.median(), a.median({ axis: -1 }), a.median({ axis: [1, 0], keepDims: true })],
    numpy: "[np.median(a), np.median(a, -1), np.median(a, (1, 0), keepdims=True)]",
    shapes,
    dtypes: floats,
    refuses: complexes,
  },
  {
    name: "quantile",
    call: (a) => [0, 0.3, 1].map((q) => a.quantile(q, { axis: 0 })),
    torch: "[a.quantile(q, 0) for q in (0, 0.3, 1)]",
    shapes,
    dtypes: ["float64", "float32"],
    specials: false,
  },
  {
    name: "diff",
    call: (a) => [a.diff(), a.diff({ n: 2, axis: 0 }), a.diff({ axis: 1, prepend: a, append: a.flip() })],
    torch: "[a.diff(), a.diff(2, 0), a.diff(1, 1, a, a.flip(0, 1, 2))]",
    shapes,
    dtypes: [...inexact, "int8", "bool"],
  },
  ...["cummax", "cummin"].map((name) => ({
    name,
    call: (a) => [a[name](), a[name]({ axis: 0 })],
    torch: `[a.${name}(-1)[0], a.${name}(0)[0]]`,
    shapes: [...shapes, [[2, 0]]],
    dtypes: [...floats, "int16", "bool"],
    refuses: complexes,
  })),
  ...[
    ["cumsum", 0],
    ["cumprod", 1],
  ].map(([name, initial]) => ({
    name: `${name} from the initial value`,
    call: (a) => a[name]({ axis: 1, includeInitial: true }),
    torch: `F.pad(a.${name}(1), (0, 0, 1, 0), value=${initial})`,
    shapes: [...shapes, [[2, 0, 3]]],
    dtypes: ["float32", "int32", "complex64"],
  })),
];
