import * as tp from "tenspool";
import { binary, unary } from "../elementwise-row.ts";
import { complexes, floats, inexact, integers, numeric, type Row } from "../row.ts";

const real = [...floats, "int32"];
const analytic = { dtypes: [...inexact, "int32"] };
const within = (low, high, dtypes = analytic.dtypes) => ({ dtypes, inputs: [{ range: [low, high] }] });
const realNumbers = [...floats, ...integers];
/** PyTorch sets the sign of a NaN that it rounds to bfloat16. */
const signCarriers = real.filter((dtype) => dtype !== "bfloat16");
const apartFromZero = [{}, { range: [0.5, 5] }];

export const rows: Row[] = [
  ...["expm1", "sinh", "cosh", "atan", "asinh"].map((name) => unary(name, `a.${name}()`, analytic)),
  ...["asin", "acos", "atanh"].map((name) => unary(name, `a.${name}()`, within(-0.95, 0.95))),
  ...["log2", "log10", "reciprocal"].map((name) => unary(name, `a.${name}()`, within(0.1, 5))),
  unary("tan", "a.tan()", within(-1.4, 1.4)),
  unary("acosh", "a.acosh()", within(1.1, 9)),
  ...["sqrt", "log", "log1p", "asin", "acos", "acosh", "atanh"].map((name) =>
    unary(`${name} in every quadrant`, `a.${name}()`, { call: (a) => a[name](), dtypes: complexes }),
  ),
  ...["erf", "erfc"].map((name) => unary(name, `a.${name}()`, { dtypes: real, refuses: complexes })),
  unary("angle", "a.angle()", { dtypes: ["complex64", "complex128", "float32", "float64", "int32"] }),
  unary("positive", "+a", { numpy: "+a", dtypes: numeric, exact: true }),
  ...["ceil", "trunc", "round"].map((name) =>
    unary(name, `a.${name}()`, { numpy: "a", dtypes: realNumbers, exact: true }),
  ),
  unary("round complex numbers", undefined, { call: tp.round, numpy: "np.round(a)", dtypes: complexes }),
  unary("isInf", "a.isinf()", analytic),
  unary("isFinite", "a.isfinite()", analytic),
  unary("signBit", "a.signbit()", { dtypes: signCarriers }),

  binary("atan2", "a.atan2(b)", { dtypes: real }),
  binary("copySign", "a.copysign(b)", { dtypes: signCarriers, exact: true }),
  binary("logAddExp", "a.logaddexp(b)", { dtypes: floats }),
  binary("nextAfter", "a.nextafter(b)", { dtypes: ["float32", "float64"], exact: true, gradients: false }),
  binary("divNoNan", "torch.where(b == 0, 0, a / torch.where(b == 0, 1, b))", {
    ...analytic,
    inputs: apartFromZero,
  }),
  binary("floorDivide", undefined, {
    numpy: "a // b",
    dtypes: ["float32", "float64", ...integers],
    exact: true,
  }),
  binary("remainder of floats", undefined, {
    call: tp.remainder,
    numpy: "a % b",
    dtypes: floats,
    exact: true,
  }),
  binary("remainder with gradients", "a % b", {
    call: tp.remainder,
    dtypes: ["float64"],
    inputs: apartFromZero,
    specials: false,
  }),
  binary("isClose", "[a.isclose(b), torch.isclose(*torch.broadcast_tensors(a, b), 0.3, 0.45, True)]", {
    call: (a, b) => [a.isClose(b), a.isClose(b, { rtol: 0.3, atol: 0.45, equalNan: true })],
    dtypes: ["float64", "complex128", "float32"],
  }),
  binary("allClose", "torch.tensor([a.allclose(b), a.allclose(b, atol=6)])", {
    call: (a, b) => tp.tensor([a.allClose(b), a.allClose(b, { atol: 6 })]),
    dtypes: ["float32", "int32"],
    traces: false,
    specials: false,
  }),
  unary("nanToNum", "[a.nan_to_num(), a.nan_to_num(1, 2, 3)]", {
    call: (a) => [a.nanToNum(), a.nanToNum({ nan: 1, posInf: 2, negInf: 3 })],
    dtypes: ["float32", "float64", "int32"],
    exact: true,
  }),
  unary("nanToNum of complex numbers", undefined, {
    call: (a) => a.div(0).nanToNum(),
    numpy: "np.nan_to_num(a / 0)",
    dtypes: complexes,
  }),
  unary("clip", "[a.clamp(-1, 2), a.clamp(min=1), a.clamp(max=0.5), a.clamp(2, 1)]", {
    call: (a) => [a.clip(-1, 2), a.clip({ min: 1 }), a.clip({ max: 0.5 }), a.clip(2, 1)],
    dtypes: [...real, "int8", "int64"],
  }),
  {
    name: "clip by tensors",
    call: (a, b, c) => a.clip({ min: b, max: c }),
    torch: "a.clamp(b, c)",
    shapes: [[[3, 37], [37], [3, 1]]],
    inputs: [{}, { range: [-3, 0] }, { range: [0, 3] }],
    dtypes: real,
  },
];
