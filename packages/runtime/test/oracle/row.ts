import type * as tp from "tenspool";

export const signed = ["int8", "int16", "int32", "int64"];
/** PyTorch stores these but hardly computes with them, so they are checked only if a row has `numpy`. */
export const wideUnsigned = ["uint16", "uint32", "uint64"];
export const integers = [...signed, "uint8", ...wideUnsigned];
export const floats = ["float32", "float64", "float16", "bfloat16"];
export const complexes = ["complex64", "complex128"];
export const inexact = [...floats, ...complexes];
export const reals = [...floats, ...integers, "bool"];
export const numeric = [...inexact, ...integers];
export const everyDType = [...numeric, "bool"];

export interface Input {
  /** Fixes the dtype, as for indices or a mask. Such an input gets no special values. */
  readonly dtype?: string;
  /** Values are drawn from here, the end left out. By default -3 to 3 for floats, and -9 to 10 for integers. */
  readonly range?: readonly [number, number];
  /** False keeps the input within its range even when the others get special values. */
  readonly specials?: false;
}

export interface Row {
  /** The export, such as "sum" or "nn.linear". Anything after a space tells its rows apart. */
  readonly name: string;
  readonly call: (...inputs: tp.Tensor[]) => tp.Tensor | readonly tp.Tensor[];
  /** Python, over the tensors a, b, c, ..., with `torch` and `F`. It also gives the gradients. */
  readonly torch?: string;
  /** Python, over the arrays a, b, c, ..., with `np`. It serves where `torch` is absent or lacks the dtype. */
  readonly numpy?: string;
  /** Each entry has one shape per input. The first entry meets every dtype and layout. */
  readonly shapes: readonly (readonly (readonly number[])[])[];
  readonly inputs?: readonly Input[];
  /** `reals` by default. An array has one dtype per input. The first entry meets every shape and layout. */
  readonly dtypes?: readonly (string | readonly string[])[];
  /** Dtypes that must be refused with InvalidArgument. */
  readonly refuses?: readonly string[];
  /**
   * Where NaN, infinities, zeros and extremes go: "scattered" among ordinary values (the default), "crossed"
   * so that every combination meets by broadcasting, or nowhere. Gradients are not compared there.
   */
  readonly specials?: "scattered" | "crossed" | false;
  /** Floats must be equal to the last bit, and zeros in their sign. */
  readonly exact?: true;
  /** False where PyTorch has no gradient to compare with. */
  readonly gradients?: false;
  /** "known sizes" if `call` reads a shape, and false if the op's result has a shape that depends on values. */
  readonly traces?: "known sizes" | false;
}
