import { backendFor, buildGraph, compile, rowMajorStrides } from "@tenspool/compiler";

const h100 = backendFor({ dialect: "gpu", name: "H100", warpSize: 32, multiprocessors: 132 });

export function layout(shape, { dtype = "float32", role = "tensor", strides = rowMajorStrides(shape) } = {}) {
  return { role, dtype, shape, strides, aligned: true };
}

/** The steps that an H100 is given for a function of graph values. */
export function stepsOf(inputs, body) {
  const graph = buildGraph(inputs, (values) => [body(...values) ?? []].flat());
  return compile(graph, inputs, h100).stretches[0].steps;
}
