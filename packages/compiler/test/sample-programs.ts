import { emit, encodeProgram, ops } from "../src/index.ts";
import { adamStep, backends, compiled, input } from "./programs.ts";

function lossAndGradient(x, weight, labels) {
  const attrs = { reduction: "mean", labelSmoothing: 0.1 };
  const logits = ops.linear([x, weight]);
  const loss = ops.crossEntropy([logits, labels], attrs);
  const pullback = { op: ops.crossEntropy.op, attrs, wanted: [true, false], given: [true] };
  return [loss, ...emit(ops.vjp.op, [logits, labels, loss, loss], pullback)];
}

/** Programs that reach most of the compiler, as the text that a device would be given. */
export function samplePrograms(): string {
  const programs = Object.keys(backends).flatMap((device) => [
    compiled(
      device,
      [input([32, 20], "bfloat16"), input([10, 20], "bfloat16"), input([32], "int32")],
      lossAndGradient,
    ),
    compiled(device, [input([300000])], (x) => [ops.mean([x], {}), ops.cumsum([x], { axis: 0 })]),
    compiled(device, [input([9], "complex64")], (z) =>
      ops.sort([ops.abs(ops.div(z, ops.conj(z)))], { axis: 0 }),
    ),
    compiled(device, [input([2], "uint64", "variable")], (state) =>
      ops.normal([state], { shape: [5], dtype: "float16", mean: 0, std: 1 }),
    ),
    adamStep(device, [[8, 4], [4]]),
  ]);
  return JSON.stringify(programs.map(encodeProgram));
}
