import * as tp from "tenspool";
import { binary, unary } from "../elementwise-row.ts";
import { complexes, floats, integers, type Row } from "../row.ts";

const dtypes = [...complexes, ...floats, ...integers];

export const rows: Row[] = [
  unary("conj", "a.conj()", { numpy: "a.conj()", dtypes, refuses: ["bool"], exact: true }),
  unary("real", "a.real", { numpy: "a.real", dtypes, exact: true }),
  unary("imag", "a.imag", { dtypes: complexes, exact: true }),
  unary("imag of real numbers", undefined, { call: tp.imag, numpy: "a.imag", exact: true }),
  unary("sign of complex numbers", "a.sgn()", { call: tp.sign, dtypes: complexes }),
  binary("complex", "torch.complex(a, b)", {
    call: tp.complex,
    dtypes: ["float32", "float64"],
    refuses: ["int32", ...complexes],
    exact: true,
  }),
  binary("hypot", "torch.hypot(a, b)", { dtypes: floats }),
  unary("astype to complex", "a.to(torch.complex64)", {
    call: (a) => a.astype("complex64"),
    dtypes: [...dtypes, "bool"],
    exact: true,
  }),
  unary("astype from complex", "[a.real.double(), a != 0]", {
    call: (a) => [a.astype("float64"), a.astype("bool")],
    dtypes: complexes,
  }),
  {
    name: "prod of complex numbers",
    call: (a) => [a.prod({ axis: 1 }), a.prod({ axis: 0, keepDims: true })],
    torch: "[a.prod(1), a.prod(0, keepdim=True)]",
    shapes: [[[3, 7]], [[2, 0]], [[1, 1]]],
    dtypes: complexes,
  },
];
