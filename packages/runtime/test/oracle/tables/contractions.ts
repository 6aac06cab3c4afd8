import * as tp from "tenspool";
import type { Row } from "../row.ts";

const dtypes = ["float32", "float64", "bfloat16", "complex64", "int64"];

/** Each list of shapes is written like "2x3 3x4", with "()" for rank 0. */
function product(name, call, torch, shapes: string[], rest: Partial<Row> = {}): Row {
  const parse = (list) =>
    list.split(" ").map((shape) => (shape === "()" ? [] : shape.split("x").map(Number)));
  return { name, call, torch, shapes: shapes.map(parse), dtypes, specials: false, ...rest };
}

function einsum(equation, ...shapes): Row {
  const operands = [..."abcd"].slice(0, equation.split(",").length);
  const call = (...tensors) => tp.einsum(equation, ...tensors);
  return product(`einsum ${equation}`, call, `torch.einsum("${equation}", ${operands})`, shapes, {
    dtypes: ["float32", "complex64"],
  });
}

export const rows: Row[] = [
  { ...einsum("ij,jk->ik", "3x4 4x5", "3x0 0x5", "0x4 4x1", "3x1 4x5"), dtypes, refuses: ["bool"] },
  einsum("bhqd, bkhd -> bhqk", "2x3x4x5 2x6x3x5", "1x3x1x5 2x6x1x5"),
  einsum("...ij,...jk", "2x1x3x4 5x4x2", "3x4 4x2"),
  einsum("i...j,j->...", "2x3x4x5 5"),
  einsum("i...->i", "2x3x4"),
  einsum("ba,Ac", "2x3 4x5"),
  einsum("ii", "4x4", "1x1"),
  einsum("iji,jjk->ki", "3x4x3 4x4x2"),
  einsum("bi,bi->b", "3x7 3x7"),
  einsum("ij,->ji", "3x4 ()"),
  einsum("ab,cd,bc,d->a", "3x4 5x2 4x5 2"),
  einsum("bi,oij,bj->bo", "3x4 2x4x5 3x5"),
  product(
    "tensordot",
    (a, b) => [
      a.tensordot(b),
      a.tensordot(b, {
        axes: [
          [-1, 1],
          [1, 0],
        ],
      }),
      a.tensordot(b, { axes: 0 }),
    ],
    "[torch.tensordot(a, b, axes) for axes in (2, ([2, 1], [1, 0]), 0)]",
    ["2x3x4 3x4x5", "2x0x1 0x1"],
  ),
  product("dot", tp.dot, undefined, ["2x3x4 5x4x2", "4 4", "3x4 4", "() 3"], { numpy: "np.dot(a, b)" }),
  product(
    "vecdot",
    (a, b) => [a.vecdot(b), a.vecdot(b, { axis: -2 })],
    "[(a.conj() * b).sum(axis) for axis in (-1, -2)]",
    ["2x3x4 3x4", "0x2 3x0x2"],
  ),
  product("outer", tp.outer, "a.flatten().outer(b.flatten())", ["3 4", "2x3 ()", "0 2"]),
];
