import { ops } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { type TensorLike, toOperands } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions } from "./call.ts";
import { all } from "./reductions.ts";
import { item } from "./transfer.ts";

export interface CloseOptions {
  /** 1e-5 by default. */
  readonly rtol?: number;
  /** 1e-8 by default. */
  readonly atol?: number;
  readonly equalNan?: boolean;
}

/** Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself. */
export function isClose(a: TensorLike, b: TensorLike, options: CloseOptions = {}): Tensor {
  const {
    rtol = 1e-5,
    atol = 1e-8,
    equalNan = false,
  } = checkOptions("isClose", options, ["rtol", "atol", "equalNan"]);
  return apply(ops.isClose.op, toOperands("isClose", [a, b]), { rtol, atol, equalNan })[0];
}

/** A JavaScript boolean, since a tensor would be truthy whatever it held. Eager only. */
export function allClose(a: TensorLike, b: TensorLike, options: CloseOptions = {}): boolean {
  return Boolean(item(all(isClose(a, b, options))));
}

export interface NanToNumOptions {
  /** 0 by default. */
  readonly nan?: number;
  /** The greatest finite number by default, and for `negInf` the least. */
  readonly posInf?: number;
  readonly negInf?: number;
}

export function nanToNum(x: Tensor, options: NanToNumOptions = {}): Tensor {
  const { nan = 0, posInf, negInf } = checkOptions("nanToNum", options, ["nan", "posInf", "negInf"]);
  return call(ops.nanToNum, [x], { nan, posInf, negInf });
}
