export { gelu, geluTanh, silu } from "../elementwise/gated.ts";
export {
  celu,
  elu,
  glu,
  hardsigmoid,
  hardswish,
  hardtanh,
  leakyRelu,
  logSigmoid,
  mish,
  prelu,
  selu,
  softplus,
  softsign,
} from "./activations.ts";
export { scaledDotProductAttention } from "./attention.ts";
export { crossEntropy, nllLoss } from "./class-losses.ts";
export { conv1d, conv2d, convTranspose1d, convTranspose2d } from "./convolution.ts";
export { dropout } from "./dropout.ts";
export { embedding } from "./embedding.ts";
export {
  binaryCrossEntropy,
  binaryCrossEntropyWithLogits,
  huberLoss,
  klDiv,
  l1Loss,
  mseLoss,
  smoothL1Loss,
} from "./losses.ts";
export { batchNorm, batchNormInference, groupNorm, layerNorm, rmsNorm } from "./normalization.ts";
export * from "./pooling.ts";
