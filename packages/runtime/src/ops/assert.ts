import { ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call } from "./call.ts";

/**
 * Fails unless every element is true, no later than the next read or `synchronize()`. Variable writes that
 * follow a failed assertion do not happen.
 */
export function assert(condition: Tensor, message = "the condition is false."): void {
  call(ops.assert, [condition], { message: String(message) });
}
