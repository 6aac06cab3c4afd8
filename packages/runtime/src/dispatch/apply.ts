import type { Op } from "@tenspool/compiler";
import type { Device } from "../device/device.ts";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { context } from "./context.ts";
import { eagerProgram } from "./eager.ts";

/** The one way down: every op is traced or run here, and shown to the tapes. `device` is for ops without tensors. */
export function apply<Attrs>(
  op: Op<Attrs>,
  inputs: readonly Operand[],
  attrs: Attrs,
  device?: Device,
): Tensor[] {
  const { tracer, recorders } = context;
  const program = tracer === undefined ? eagerProgram(op, inputs, attrs, device) : undefined;
  const outputs = program?.run(inputs) ?? (tracer?.apply(op, inputs, attrs, device) as Tensor[]);
  if (recorders.length > 0 && op.gradient !== "blocked") {
    for (const recorder of recorders) recorder.recordOp(op, inputs, attrs, outputs, program);
  }
  return outputs;
}
