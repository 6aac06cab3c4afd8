import { type DType, dtypes, partOf } from "./dtype.ts";

export interface FloatFormat {
  readonly bits: number;
  /** The distance from 1 to the next number. */
  readonly eps: number;
  readonly max: number;
  readonly min: number;
  readonly smallestNormal: number;
}

const significantBits: Partial<Record<DType, number>> = {
  bfloat16: 8,
  float16: 11,
  float32: 24,
  float64: 53,
};

/** The bits of a float's significand, the implied one included. */
export function precisionOf(dtype: DType): number {
  return significantBits[partOf(dtype)] as number;
}

/** Of a float, or of a complex number's parts. */
export function floatFormat(dtype: DType): FloatFormat {
  const bits = 8 * dtypes[partOf(dtype)].bytes;
  const bias = 2 ** (bits - precisionOf(dtype) - 1) - 1;
  const eps = 2 ** (1 - precisionOf(dtype));
  const max = (2 - eps) * 2 ** bias;
  return { bits, eps, max, min: -max, smallestNormal: 2 ** (1 - bias) };
}
