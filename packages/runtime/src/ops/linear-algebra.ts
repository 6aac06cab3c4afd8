import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call } from "./call.ts";

/** As NumPy's: leading axes broadcast, and a vector is a row on the left and a column on the right. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  return call(ops.matmul, [a, b], undefined);
}
