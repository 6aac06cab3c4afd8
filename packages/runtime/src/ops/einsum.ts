import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call } from "./call.ts";

/** As NumPy's: `einsum("bij,bjk->bik", a, b)`. Tensors are multiplied in pairs, in an order that keeps results small. */
export function einsum(equation: string, ...tensors: readonly Tensor[]): Tensor {
  return call(ops.einsum, tensors, { equation });
}
