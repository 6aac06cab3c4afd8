import { invalidArgument, isComplex, isInexact, partOf, TenspoolError } from "@tenspool/compiler";
import { untracked } from "../dispatch/context.ts";
import { tensorsIn } from "../functions/tree.ts";
import { checkFunction, checkNumber, checkOptions } from "../ops/call.ts";
import { complex } from "../ops/complex.ts";
import { tensor } from "../ops/creation.ts";
import { checkList } from "../ops/joining.ts";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { GradientTape } from "./tape.ts";

export interface CheckOptions {
  /** How far each element is moved either way. 1e-6 by default. */
  readonly epsilon?: number;
  /** The difference allowed, absolute and relative at once. 1e-5 by default. */
  readonly tolerance?: number;
}

function inDouble(x: Tensor): Tensor {
  return isInexact(x.dtype) ? x.astype(isComplex(x.dtype) ? "complex128" : "float64") : x;
}

/** The reverse of `toTypedArray`. */
function like(x: Tensor, values: Float64Array): Tensor {
  const flat = tensor(values, { device: x.device });
  if (!isComplex(x.dtype)) return flat.reshape(x.shape);
  return complex(flat.slice([0, null, 2]), flat.slice([1, null, 2])).reshape(x.shape);
}

function valuesOf(x: Tensor): Float64Array {
  return inDouble(x).toTypedArray() as Float64Array;
}

function check(
  f: (...inputs: Tensor[]) => unknown,
  inputs: readonly Tensor[],
  epsilon: number,
  tolerance: number,
): void {
  const outputsAt = (point: readonly Tensor[]): Tensor[] =>
    tensorsIn(f(...point)).filter((output) => isInexact(output.dtype));
  const sources = inputs.filter((input) => isInexact(input.dtype));
  const tape = new GradientTape({ watchVariables: false });
  tape.watch(...sources);
  const outputs = tape.record(() => outputsAt(inputs));
  if (sources.length === 0 || outputs.length === 0)
    throw invalidArgument("checkGradients", "needs a float among the inputs and among the results.");

  // Ones would miss a gradient that is right only in sum. Math.random leaves the seeded numbers alone.
  const weights = outputs.map((output) => valuesOf(output).map(() => Math.random() + 0.5));
  const outputGradients = outputs.map((output, position) =>
    like(output, weights[position]).astype(output.dtype),
  );
  const gradients = tape.gradient(outputs, sources, { outputGradients });

  sources.forEach((source, which) => {
    const values = valuesOf(source);
    const automatic = gradients[which] === null ? values.map(() => 0) : valuesOf(gradients[which]);
    values.forEach((value, element) => {
      const [above, below] = [epsilon, -epsilon].map((step) => {
        const moved = like(source, values.with(element, value + step));
        return outputsAt(inputs.map((input) => (input === source ? moved : input))).map(valuesOf);
      });
      let numerical = 0;
      for (const [output, weight] of weights.entries()) {
        for (let each = 0; each < weight.length; each++)
          numerical += (weight[each] * (above[output][each] - below[output][each])) / (2 * epsilon);
      }
      if (Math.abs(automatic[element] - numerical) <= tolerance * (1 + Math.abs(numerical))) return;
      const place = `input ${inputs.indexOf(source)}, element ${isComplex(source.dtype) ? element >> 1 : element}`;
      const coarse = outputs.find((output) => partOf(output.dtype) !== "float64");
      const advice = coarse
        ? ` A ${coarse.dtype} result is too coarse for differences: keep the work in float64.`
        : "";
      throw new TenspoolError(
        "FailedPrecondition",
        `checkGradients: at ${place}, the gradient is ${automatic[element]}, but differences give ${numerical}.${advice}`,
      );
    });
  });
}

/** Throws unless the gradient of `f` agrees with central differences in float64. It calls `f` twice per element. */
export function checkGradients(
  f: (...inputs: Tensor[]) => unknown,
  inputs: readonly Tensor[],
  options: CheckOptions = {},
): void {
  const op = "checkGradients";
  checkFunction(op, f);
  const { epsilon = 1e-6, tolerance = 1e-5 } = checkOptions(op, options, ["epsilon", "tolerance"]);
  untracked(() => {
    const doubles = checkList(op, inputs).map((input) => inDouble(checkTensor(op, input)));
    check(
      f,
      doubles,
      checkNumber(op, "epsilon", epsilon, Number.MIN_VALUE),
      checkNumber(op, "tolerance", tolerance, 0),
    );
  });
}
