import { compatible, formatSpec, invalidArgument, ops } from "@tenspool/compiler";
import { apply } from "../dispatch/apply.ts";
import { context, type Recorder, withContext } from "../dispatch/context.ts";
import { Traced } from "../functions/traced.ts";
import { mapTensors, tensorsIn, withValues } from "../functions/tree.ts";
import { checkFunction } from "../ops/call.ts";
import { zerosLike } from "../ops/creation.ts";
import { stopGradient } from "../ops/manipulation.ts";
import { checkTensor, type Operand } from "../tensor/operand.ts";
import { deviceOf, Tensor } from "../tensor/tensor.ts";

export interface WithGradient<Value> {
  /** A tensor, or arrays and objects of them. */
  readonly value: Value;
  /** From the cotangent of the value to the gradient of each tensor argument, null for zero. */
  readonly gradient: (cotangent: Value) => Tensor | null | readonly (Tensor | null)[];
}

/** Refuses a watched tensor that comes in by the side: its gradient would be lost without a word. */
function boundary(inputs: readonly Tensor[]): Recorder {
  const tapes = [...context.recorders, ...context.laterTapes];
  const inside = new Set(inputs.map((input) => input.key));
  const pass = (operands: readonly Operand[], outputs: readonly Tensor[]): void => {
    if (
      operands.some(
        (each) => each instanceof Tensor && !inside.has(each.key) && tapes.some((tape) => tape.follows(each)),
      )
    ) {
      throw invalidArgument(
        "customGradient",
        "the function uses a watched tensor or variable that is not one of its arguments. Pass it in, or wrap it in stopGradient.",
      );
    }
    for (const output of outputs) inside.add(output.key);
  };
  return {
    follows: () => false,
    recordOp: (_op, operands, _attrs, outputs) => pass(operands, outputs),
    recordCustom: pass,
  };
}

function checkedGradients(
  returned: ReturnType<WithGradient<unknown>["gradient"]>,
  inputs: readonly Tensor[],
): Tensor[] {
  const gradients = [returned].flat();
  if (gradients.length !== inputs.length) {
    throw invalidArgument(
      "customGradient",
      `${inputs.length} tensor arguments need as many gradients, got ${gradients.length}.`,
    );
  }
  return inputs.map((input, position) => {
    const gradient =
      gradients[position] === null ? zerosLike(input) : checkTensor("customGradient", gradients[position]);
    if (gradient.dtype === input.dtype && compatible(gradient.layout.shape, input.layout.shape))
      return gradient;
    throw invalidArgument(
      "customGradient",
      `gradient ${position} must be ${formatSpec(input.layout)}, got ${formatSpec(gradient.layout)}.`,
    );
  });
}

/** Gives a function the gradient that it states, in place of that of its ops. */
export function customGradient<Args extends unknown[] = Tensor[], Value = Tensor>(
  f: (...args: Args) => WithGradient<Value>,
): (...args: Args) => Value {
  checkFunction("customGradient", f);
  return (...given) => {
    // The gradient runs later, and must see the values that the function saw.
    const args = withValues(given);
    const inputs = tensorsIn(args);
    // The tapes still see the ops, since a higher order has to differentiate what the gradient takes from them.
    const { value, gradient } =
      withContext({ recorders: [...context.recorders, boundary(inputs)] }, () => f(...args)) ?? {};
    if (typeof gradient !== "function")
      throw invalidArgument("customGradient", "the function must return { value, gradient }.");
    const results = tensorsIn(value);
    const withTensors = (tensors: readonly Tensor[]): Value =>
      mapTensors(value, (_, position) => tensors[position]) as Value;
    const pull = (cotangents: readonly Tensor[]): Tensor[] =>
      checkedGradients(gradient(withTensors(cotangents)), inputs);

    if (context.tracer !== undefined) {
      const backward = Traced.of(
        (tracer) => pull(results.map((result) => tracer.declare(result.layout, deviceOf(result)))),
        context.tracer,
      );
      if (backward.written.size > 0)
        throw invalidArgument(
          "customGradient",
          "a traced gradient cannot write variables or draw random numbers.",
        );
      const attrs = { backward: backward.graph, results: results.length };
      return withTensors(apply(ops.customGradient.op, [...results, ...inputs, ...backward.captured], attrs));
    }
    const outputs = results.map(stopGradient);
    for (const recorder of context.recorders) {
      recorder.recordCustom(inputs, outputs, (cotangents) =>
        pull(results.map((result, position) => cotangents[position] ?? zerosLike(result))),
      );
    }
    return withTensors(outputs);
  };
}
