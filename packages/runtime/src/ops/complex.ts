import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call } from "./call.ts";

/** Joins real and imaginary parts, which broadcast. */
export function complex(re: Tensor, im: Tensor): Tensor {
  return call(ops.complex, [re, im], undefined);
}

export function real(z: Tensor): Tensor {
  return call(ops.real, [z], undefined);
}

/** Zeros for a real tensor. */
export function imag(z: Tensor): Tensor {
  return call(ops.imag, [z], undefined);
}
