import {
  backendFor,
  buildGraph,
  compile,
  emit,
  type InputLayout,
  ops,
  type Program,
  rowMajorStrides,
} from "../src/index.ts";

export const backends = {
  cpu: backendFor({ dialect: "tile", name: "CPU", threads: 4 }),
  gpu: backendFor({ dialect: "gpu", name: "GPU", warpSize: 32, multiprocessors: 132 }),
};

export function input(shape, dtype = "float32", role = "tensor"): InputLayout {
  return { role, dtype, shape, strides: rowMajorStrides(shape), aligned: true };
}

export function compiled(device: string, inputs: readonly InputLayout[], body): Program {
  return compile(
    buildGraph(inputs, (values) => [body(...values) ?? []].flat()),
    inputs,
    backends[device],
  );
}

export function stepsOf({ stretches }: Program) {
  return stretches.flatMap((stretch) => stretch.steps);
}

/** AdamW on weights of these shapes, with gradients given. */
export function adamStep(device: string, shapes: readonly number[][]): Program {
  const inputs = shapes.flatMap((shape) => [
    ...[0, 1, 2].map(() => input(shape, "float32", "variable")),
    input([], "int64", "variable"),
    input(shape),
  ]);
  const attrs = { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0.01, decoupled: true };
  return compiled(device, [input([], "float64", "variable"), ...inputs], (rate, ...rest) => {
    while (rest.length > 0) {
      const own = rest.splice(0, 5);
      for (const [at, value] of emit(ops.adam.op, [...own, rate], attrs).entries())
        ops.write([own[at], value]);
    }
  });
}
