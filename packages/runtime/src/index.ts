import "./methods.ts";

export type { AxisSlice, DType, ErrorCode, Scalar, TensorSpec } from "@tenspool/compiler";
export { TenspoolError } from "@tenspool/compiler";
export { type GradientsOf, grad, valueAndGrad } from "./autodiff/grad.ts";
export { type GradientOptions, GradientTape, type TapeOptions } from "./autodiff/tape.ts";
export { defaultDevice, loadDevicePlugin, setDefaultDevice, synchronize } from "./device/device.ts";
export { type MemoryStats, memoryStats } from "./device/reclaim.ts";
export { devices } from "./device/survey.ts";
export { jit } from "./functions/jit.ts";
export { type InputSpec, type TracedFunction, trace } from "./functions/trace.ts";
export * as nn from "./nn/index.ts";
export { assert } from "./ops/assert.ts";
export {
  arange,
  type CreationOptions,
  full,
  fullLike,
  ones,
  onesLike,
  type RangeOptions,
  type TensorOptions,
  tensor,
  zeros,
  zerosLike,
} from "./ops/creation.ts";
export * from "./ops/elementwise.ts";
export { concat } from "./ops/joining.ts";
export * from "./ops/linear-algebra.ts";
export * from "./ops/manipulation.ts";
export * from "./ops/reductions.ts";
export * as optim from "./optim/index.ts";
export * as random from "./random.ts";
export type { HostData, NestedArray, TypedArray } from "./tensor/host-data.ts";
export type { TensorLike } from "./tensor/operand.ts";
export { Tensor } from "./tensor/tensor.ts";
export { Variable, type VariableOptions, variable } from "./variable.ts";
