import { describeValue, invalidArgument, isHalf, type Op, ops } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { apply } from "./apply.ts";
import { context, withContext } from "./context.ts";

/**
 * Runs `body` in mixed precision: products, convolutions and attention in `dtype`, and softmax, norms and losses
 * in float32. Gradients keep their variables' dtypes. Null turns it off.
 */
export function autocast<Result>(dtype: "bfloat16" | "float16" | null, body: () => Result): Result {
  if (dtype !== null && dtype !== "bfloat16" && dtype !== "float16") {
    throw invalidArgument(
      "autocast",
      `dtype must be "bfloat16", "float16" or null, got ${describeValue(dtype)}.`,
    );
  }
  if (typeof body !== "function")
    throw invalidArgument("autocast", `expected a function, got ${describeValue(body)}.`);
  const result = withContext({ autocast: dtype ?? undefined }, body);
  if (result instanceof Promise) {
    throw invalidArgument(
      "autocast",
      "the function must be synchronous: ops after an await are not affected.",
    );
  }
  return result;
}

/** float64 is left alone: whoever uses it wants the digits. */
export function autocastInputs(op: Op, inputs: readonly Tensor[]): readonly Tensor[] {
  const dtype = op.autocast && (op.autocast === "wide" ? "float32" : context.autocast);
  if (dtype === undefined) return inputs;
  return inputs.map((input) => {
    const converts = input.dtype !== dtype && (input.dtype === "float32" || isHalf(input.dtype));
    return converts ? apply(ops.astype.op, [input], { dtype })[0] : input;
  });
}
