import * as tp from "tenspool";
import { binary, unary } from "../elementwise-row.ts";
import {
  complexes,
  everyDType,
  floats,
  inexact,
  integers,
  numeric,
  type Row,
  reals,
  signed,
} from "../row.ts";

const realNumbers = [...floats, ...integers];
const bits = { dtypes: [...integers, "bool"], refuses: inexact };
/** NumPy would make the wide unsigned types float64. */
const toFloat = { dtypes: everyDType };
const positive = { ...toFloat, inputs: [{ range: [0.1, 5] }] };
const mixes = [
  ["float32", "float64"],
  ["int64", "float32"],
  ["uint8", "int8"],
  ["int16", "int64"],
  ["bool", "uint8"],
  ["bool", "float32"],
  ["float16", "bfloat16"],
  ["int32", "float16"],
  ["float64", "complex64"],
];

export const rows: Row[] = [
  unary("abs", "a.abs()", { numpy: "np.abs(a)", dtypes: numeric }),
  unary("neg", "-a", { numpy: "-a", dtypes: numeric, refuses: ["bool"], exact: true }),
  unary("sign", "torch.where(a != a, a, a.sign())", { numpy: "np.sign(a)", dtypes: realNumbers }),
  unary("floor", "a.floor()", { numpy: "np.floor(a)", dtypes: realNumbers, exact: true }),
  unary("square", "a * a", { numpy: "a * a", dtypes: numeric }),
  unary("relu", "a.relu()", { numpy: "a", dtypes: realNumbers }),
  unary("isNan", "a.isnan()", { numpy: "np.isnan(a)", dtypes: everyDType }),
  unary("exp", "a.exp()", toFloat),
  unary("sin", "a.sin()", toFloat),
  unary("cos", "a.cos()", toFloat),
  unary("tanh", "a.tanh()", toFloat),
  unary("sigmoid", "a.sigmoid()"),
  unary("log", "a.log()", positive),
  unary("log1p", "a.log1p()", positive),
  unary("sqrt", "a.sqrt()", positive),
  unary("rsqrt", "a.rsqrt()", positive),
  unary("bitwiseNot", "~a", { numpy: "~a", ...bits }),
  unary("logicalNot", "a.logical_not()", { dtypes: everyDType }),

  binary("add", "a + b", { numpy: "a + b", dtypes: [...everyDType, ...mixes], exact: true }),
  binary("sub", "a - b", { numpy: "a - b", dtypes: numeric, refuses: ["bool"], exact: true }),
  binary("mul", "a * b", { numpy: "a * b", dtypes: [...everyDType, ...mixes] }),
  binary("div", "a / b", {
    dtypes: [...everyDType, ["int32", "float64"]],
    inputs: [{}, { range: [0.5, 5] }],
  }),
  binary("pow", "a ** b", { dtypes: inexact, inputs: [{ range: [0.2, 3] }] }),
  binary("pow of integers", "a ** b", {
    call: tp.pow,
    numpy: "a ** b",
    dtypes: integers,
    inputs: [{}, { range: [0, 40] }],
    specials: false,
  }),
  binary("remainder", "torch.from_numpy(np.asarray(a.numpy() % b.numpy()))", {
    numpy: "a % b",
    dtypes: integers,
  }),
  binary("maximum", "torch.maximum(a, b)", { numpy: "np.maximum(a, b)" }),
  binary("minimum", "torch.minimum(a, b)", { numpy: "np.minimum(a, b)" }),
  binary("equal", "a == b", { numpy: "a == b", dtypes: everyDType }),
  binary("notEqual", "a != b", { numpy: "a != b", dtypes: everyDType }),
  binary("less", "a < b", { numpy: "a < b", refuses: complexes }),
  binary("lessEqual", "a <= b", { numpy: "a <= b" }),
  binary("greater", "a > b", { numpy: "a > b" }),
  binary("greaterEqual", "a >= b", { numpy: "a >= b" }),
  binary("bitwiseAnd", "a & b", { numpy: "a & b", ...bits }),
  binary("bitwiseOr", "a | b", { numpy: "a | b", ...bits }),
  binary("bitwiseXor", "a ^ b", { numpy: "a ^ b", ...bits }),
  binary("leftShift", undefined, { numpy: "a << b", dtypes: integers }),
  binary("rightShift", undefined, { numpy: "a >> b", dtypes: integers }),
  binary("logicalAnd", "a.logical_and(b)", {
    dtypes: ["bool", "float32", "int8", "complex64", ["float16", "int64"]],
  }),
  binary("logicalOr", "a.logical_or(b)", {
    dtypes: ["bool", "float32", "int8", "complex64", ["float16", "int64"]],
  }),
  binary("logicalXor", "a.logical_xor(b)", {
    dtypes: ["bool", "float32", "int8", "complex64", ["float16", "int64"]],
  }),

  unary("add a whole number", "a + 3", { call: (a) => a.add(3), dtypes: everyDType }),
  unary("mul by a fraction", "a * 0.25", { call: (a) => a.mul(0.25), dtypes: everyDType }),
  unary("sub from a number", "2 - a", { call: (a) => tp.sub(2, a), dtypes: numeric }),
  unary("pow by a number", "[a ** 2, a ** 3, a ** 0]", {
    call: (a) => [a.pow(2), a.pow(3), a.pow(0)],
    dtypes: [...floats, ...signed],
  }),
  unary("pow of a number", "2.5 ** a", { call: (a) => tp.pow(2.5, a), dtypes: floats }),
  {
    name: "add a tensor of rank 0",
    call: tp.add,
    torch: "a + b",
    shapes: [[[5], []]],
    dtypes: [...mixes, ["float32", "int64"], ["int32", "float64"], ["float16", "float32"]],
    specials: false,
  },
  {
    name: "where",
    call: tp.where,
    torch: "torch.where(a, b, c)",
    numpy: "np.where(a, b, c)",
    shapes: [
      [
        [3, 37],
        [3, 37],
        [3, 37],
      ],
      [[2, 1], [3], []],
      [[0], [1], [1]],
    ],
    inputs: [{ dtype: "bool" }],
    dtypes: [...everyDType, ["bool", "int32", "float32"]],
    exact: true,
  },
  ...["float32", "float64", "bool"].map((dtype) =>
    unary(`astype to ${dtype}`, `a.to(torch.${dtype})`, {
      call: (a) => a.astype(dtype),
      numpy: `a.astype("${dtype}")`,
      exact: true,
    }),
  ),
  // The libraries leave a float that does not fit undefined.
  ...integers.map((dtype) =>
    unary(`astype to ${dtype}`, undefined, {
      call: (a) => a.astype(dtype),
      numpy: `a.astype("${dtype}")`,
      dtypes: dtype.startsWith("u") ? [...integers, "bool"] : reals,
      specials: dtype.startsWith("u") && "crossed",
    }),
  ),
];
