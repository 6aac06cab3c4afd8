import {
  checkDType,
  checkShape,
  compatible,
  type DType,
  formatSpec,
  invalidArgument,
  type TensorSpec,
} from "@tenspool/compiler";
import { findDevice } from "../device/device.ts";
import { context } from "../dispatch/context.ts";
import { checkOptions, copied } from "../ops/call.ts";
import { checkTensor } from "../tensor/operand.ts";
import { deviceOf, type Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable.ts";
import { Traced } from "./traced.ts";

export interface InputSpec {
  /** Null for an unknown size, or for an unknown rank. */
  readonly shape: readonly (number | null)[] | null;
  /** float32 by default. */
  readonly dtype?: DType;
}

export interface TracedFunction<Result> {
  (...inputs: Tensor[]): Result;
  readonly inputs: readonly TensorSpec[];
  /** One per tensor in the result, in order. */
  readonly outputs: readonly TensorSpec[];
}

function checkSpec(spec: InputSpec): TensorSpec {
  const { shape, dtype = "float32" } = checkOptions("trace", spec, ["shape", "dtype"]);
  checkDType("trace", dtype);
  if (shape !== null) checkShape("trace", shape, dtype);
  return { dtype, shape: copied(shape) };
}

/** Runs `f` once, on tensors without values, and gives a function that serves every shape that the specs allow. */
export function trace<Result>(
  f: (...inputs: Tensor[]) => Result,
  specs: readonly InputSpec[],
  options: { readonly device?: string } = {},
): TracedFunction<Result> {
  const device = findDevice(checkOptions("trace", options, ["device"]).device);
  const inputs = specs.map(checkSpec);
  const traced = new Traced((tracer) => f(...inputs.map((spec) => tracer.declare(spec, device))));

  const run = (...args: Tensor[]): Result => {
    if (args.length !== inputs.length)
      throw invalidArgument("call", `the function takes ${inputs.length} tensors, got ${args.length}.`);
    const tensors = args.map((arg, position) => {
      const { layout } = checkTensor("call", arg);
      const spec = inputs[position];
      if (
        layout.dtype !== spec.dtype ||
        !compatible(layout.shape, spec.shape) ||
        deviceOf(arg) !== traced.device
      ) {
        const expected = `${formatSpec(spec)} on ${traced.device.name}`;
        throw invalidArgument(
          "call",
          `argument ${position} must be ${expected}, got ${formatSpec(layout)} on ${arg.device}.`,
        );
      }
      return arg instanceof Variable ? arg.read() : arg;
    });
    const observed = context.tracer !== undefined || context.recorders.length > 0;
    return (observed ? traced.replay(tensors) : traced.run(tensors)) as Result;
  };
  return Object.assign(run, { inputs, outputs: traced.graph.outputs.map((value) => value.spec) });
}
