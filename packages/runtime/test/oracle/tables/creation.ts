import * as tp from "tenspool";
import { everyDType, type Row } from "../row.ts";

function filling(name, call, python): Row {
  return {
    name,
    call,
    torch: `torch.${python}`,
    numpy: `np.${python}`,
    shapes: [[[2, 3]], [[]], [[0]]],
    dtypes: everyDType,
    specials: false,
    exact: true,
  };
}

export const rows: Row[] = [
  filling("zeros", ({ dtype }) => tp.zeros([2, 3], { dtype }), "zeros((2, 3), dtype=a.dtype)"),
  filling("ones", ({ dtype }) => tp.ones([2, 3], { dtype }), "ones((2, 3), dtype=a.dtype)"),
  filling("full", ({ dtype }) => tp.full([2, 3], 7, { dtype }), "full((2, 3), 7, dtype=a.dtype)"),
  filling("zerosLike", (a) => tp.zerosLike(a), "zeros_like(a)"),
  filling("onesLike", (a) => tp.onesLike(a), "ones_like(a)"),
  filling("fullLike", (a) => tp.fullLike(a, 7), "full_like(a, 7)"),
  {
    name: "arange",
    call: () => [
      tp.arange(5),
      tp.arange(9, -4, { step: -3 }),
      tp.arange(0.5, 2, { step: 0.2 }),
      tp.arange(2, 2),
    ],
    torch: "[torch.arange(5), torch.arange(9, -4, -3), torch.arange(0.5, 2, 0.2), torch.arange(2, 2)]",
    shapes: [[]],
    dtypes: ["float32"],
  },
];
