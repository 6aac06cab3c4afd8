import { uniform } from "../random.ts";
import type { SizeLike } from "../tensor/size.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** False with the given probability. */
export function keepMask(shape: readonly SizeLike[], probability: number, device: string): Tensor {
  return uniform(shape, { device }).greaterEqual(probability);
}
