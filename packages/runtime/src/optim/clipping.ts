import { describeValue, invalidArgument, widenHalf } from "@tenspool/compiler";
import { checkNumber } from "../ops/call.ts";
import { zeros } from "../ops/creation.ts";
import { clip, div, minimum } from "../ops/elementwise.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** One per parameter, in order: null for one that is frozen or does not affect the loss. */
export type Gradients = readonly (Tensor | null)[];

function presentIn(op: string, gradients: Gradients): Tensor[] {
  if (!Array.isArray(gradients))
    throw invalidArgument(op, `needs an array of gradients, got ${describeValue(gradients)}.`);
  return gradients.filter((gradient) => gradient !== null).map((gradient) => checkTensor(op, gradient));
}

/** The L2 norm of all the gradients together. */
export function gradientNorm(gradients: Gradients): Tensor {
  const present = presentIn("gradientNorm", gradients);
  if (present.length === 0) return zeros([]);
  return present
    .map((gradient) => gradient.astype(widenHalf(gradient.dtype)).square().sum().to(present[0].device))
    .reduce((a, b) => a.add(b))
    .sqrt();
}

/** Scales the gradients down together, so that their norm is at most `limit`. */
export function clipGradNorm(gradients: Gradients, limit: number): Gradients {
  const scale = minimum(
    div(checkNumber("clipGradNorm", "the limit", limit, 0), gradientNorm(gradients).add(1e-6)),
    1,
  );
  return gradients.map((gradient) => gradient?.mul(scale.to(gradient.device)).astype(gradient.dtype) ?? null);
}

/** Brings each element within `limit` of 0. */
export function clipGradValue(gradients: Gradients, limit: number): Gradients {
  presentIn("clipGradValue", gradients);
  checkNumber("clipGradValue", "the limit", limit, 0);
  return gradients.map((gradient) => gradient && clip(gradient, { min: -limit, max: limit }));
}
