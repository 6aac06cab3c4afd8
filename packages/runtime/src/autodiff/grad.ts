import { describeValue, formatSpec, invalidArgument, isFloat, ops } from "@tenspool/compiler";
import { mapTensors, tensorsIn } from "../functions/tree.ts";
import { call, checkFunction } from "../ops/call.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { GradientTape } from "./tape.ts";

/** The same structure, with a gradient for each tensor: null where the result does not depend on it. */
export type GradientsOf<Tree> = Tree extends Tensor
  ? Tensor
  : Tree extends object
    ? { -readonly [Key in keyof Tree]: GradientsOf<Tree[Key]> }
    : Tree;

export function checkLoss(op: string, value: unknown): Tensor {
  const { layout } = checkTensor(op, value);
  if (isFloat(layout.dtype) && !layout.shape?.length) return value as Tensor;
  throw invalidArgument(
    op,
    `the function must return a float of rank 0, got ${formatSpec(layout)}. Reduce it with sum() or mean().`,
  );
}

/** Differentiates by the first argument: a tensor, or arrays and objects of them. */
export function valueAndGrad<First = Tensor, Rest extends unknown[] = []>(
  f: (x: First, ...rest: Rest) => Tensor,
): (x: First, ...rest: Rest) => { value: Tensor; gradient: GradientsOf<First> } {
  checkFunction("grad", f);
  return (x, ...rest) => {
    // New names, in case the function also reaches these tensors in other ways.
    const watched = mapTensors(x, (tensor) => call(ops.identity, [tensor], undefined)) as First;
    const sources = tensorsIn(watched);
    if (sources.length === 0)
      throw invalidArgument("grad", `the first argument must hold tensors, got ${describeValue(x)}.`);
    const tape = new GradientTape({ watchVariables: false });
    tape.watch(...sources);
    const value = checkLoss(
      "grad",
      tape.record(() => f(watched, ...rest)),
    );
    const gradients = tape.gradient(value, sources);
    return { value, gradient: mapTensors(x, (_, position) => gradients[position]) as GradientsOf<First> };
  };
}

export function grad<First = Tensor, Rest extends unknown[] = []>(
  f: (x: First, ...rest: Rest) => Tensor,
): (x: First, ...rest: Rest) => GradientsOf<First> {
  const both = valueAndGrad(f);
  return (x, ...rest) => both(x, ...rest).gradient;
}
