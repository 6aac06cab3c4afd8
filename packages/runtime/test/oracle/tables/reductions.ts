import { everyDType, floats, inexact, type Row, reals, signed } from "../row.ts";

const shapes = [[[4, 3, 19]], [[1, 1, 1]]];
const mayBeEmpty = [...shapes, [[2, 0, 3]], [[0, 2, 0]]];

/** `python` makes the expression for one choice of axes; the row checks several at once. */
function reduction(name, python, { numpy, axes = [undefined, 0, -1, [0, 2]], ...rest } = {}): Row {
  const keeps = (at) => at % 2 === 1;
  const each = (expression) =>
    `[${axes.map((axis, at) => expression(`(${[axis ?? [0, 1, 2]].flat()},)`, keeps(at) ? "True" : "False"))}]`;
  return {
    name,
    call: (a) => axes.map((axis, at) => a[name]({ axis, keepDims: keeps(at) })),
    torch: each(python),
    numpy: numpy && each(numpy),
    shapes,
    ...rest,
  };
}

const method = (name) => (axes, keep) => `a.${name}(${axes}, keepdims=${keep})`;
const oneAxis = (name) => (axes, keep) => `a.${name}(*${axes}, keepdims=${keep})`;
const widened = (name) => (axes, keep) =>
  `a.${name}(${axes}, keepdims=${keep}, dtype="uint64" if a.dtype == "uint64" else "int64")`;

export const rows: Row[] = [
  reduction("sum", method("sum"), { numpy: widened("sum"), dtypes: everyDType, shapes: mayBeEmpty }),
  reduction("mean", method("mean"), { dtypes: inexact, shapes: mayBeEmpty }),
  reduction("prod", oneAxis("prod"), { axes: [0, 1], numpy: widened("prod"), shapes: mayBeEmpty }),
  reduction("max", method("amax"), { numpy: method("max") }),
  reduction("min", method("amin"), { numpy: method("min") }),
  ...["any", "all"].map((name) =>
    reduction(name, (axes, keep) => `${method(name)(axes, keep)}.bool()`, {
      numpy: method(name),
      shapes: mayBeEmpty,
    }),
  ),
  ...["argmax", "argmin"].map((name) => ({
    name,
    call: (a) => [a[name](), a[name]({ axis: 0, keepDims: true }), a[name]({ axis: -1 })],
    numpy: `[a.${name}(), a.${name}(0, keepdims=True), a.${name}(-1)]`,
    shapes,
    dtypes: reals,
  })),
  {
    name: "mean of integers",
    call: (a) => a.mean(),
    torch: "a.float().mean()",
    shapes,
    dtypes: signed,
    specials: false,
  },
  {
    name: "sum of rank 0",
    call: (a) => [a.sum(), a.max(), a.prod()],
    torch: "[a.sum(), a.amax(), a.prod()]",
    shapes: [[[]]],
  },
  {
    name: "prod with zeros",
    call: (a) => a.floor().stopGradient().add(a.sub(a.stopGradient())).prod({ axis: 1 }),
    torch: "(a.floor().detach() + (a - a.detach())).prod(1)",
    shapes: [[[40, 4]]],
    inputs: [{ range: [-1, 3] }],
    dtypes: floats,
    specials: false,
  },
  ...[
    ["softmax", "softmax"],
    ["logSoftmax", "log_softmax"],
  ].map(([name, python]) => ({
    name,
    call: (a) => [a[name](), a[name]({ axis: 0 })],
    torch: `[a.${python}(-1), a.${python}(0)]`,
    shapes: [...mayBeEmpty, [[5]]],
    dtypes: floats,
  })),
];
