import { checkInteger, ops } from "@tenspool/compiler";
import { checkTensor } from "../tensor/operand.ts";
import { Tensor } from "../tensor/tensor.ts";
import type { AxesOptions } from "./axes.ts";
import { type AxisOptions, call, checkEager, checkOptions, copied } from "./call.ts";
import { tensor } from "./creation.ts";
import { sum } from "./reductions.ts";
import { item } from "./transfer.ts";

/** Repeats the whole tensor along each of the last axes. */
export function tile(x: Tensor, repeats: readonly number[]): Tensor {
  return call(ops.tile, [x], { repeats: copied(repeats) });
}

/**
 * Repeats each entry along an axis, or without one each element. There is one count, or one per entry. Counts
 * in a tensor are eager only.
 */
export function repeat(
  x: Tensor,
  repeats: number | readonly number[] | Tensor,
  options: AxisOptions = {},
): Tensor {
  const { axis } = checkOptions("repeat", options, ["axis"]);
  if (repeats instanceof Tensor) {
    checkEager("repeat", "Give the counts as numbers.");
    const total = item(sum(repeats));
    if (repeats.size === 1) return repeat(x, total, options);
    return call(ops.repeatEach, [x, repeats], { total: Math.max(0, total), axis });
  }
  if (!Array.isArray(repeats) || repeats.length === 1) {
    return call(ops.repeat, [x], { repeats: [repeats].flat()[0], axis });
  }
  const total = repeats.reduce((sum, count) => sum + checkInteger("repeat", "a count", count, 0), 0);
  const counts = tensor(repeats, { dtype: "int64", device: checkTensor("repeat", x).device });
  return call(ops.repeatEach, [x, counts], { total, axis });
}

/** What is shifted off the end comes back at the start. Without an axis, it shifts in row-major order. */
export function roll(x: Tensor, shift: number | readonly number[], options: AxesOptions = {}): Tensor {
  return call(ops.roll, [x], {
    shift: copied(shift),
    axis: copied(checkOptions("roll", options, ["axis"]).axis),
  });
}
