import { describeValue, invalidArgument } from "../errors.ts";

export type DTypeKind = "bool" | "unsigned" | "signed" | "half" | "float" | "complex";

interface DTypeFacts {
  readonly kind: DTypeKind;
  readonly bytes: number;
  /** What kernels hold: for a half its bits, and for a complex number each part. */
  readonly cType: string;
}

const table = {
  bool: { kind: "bool", bytes: 1, cType: "unsigned char" },
  uint8: { kind: "unsigned", bytes: 1, cType: "unsigned char" },
  uint16: { kind: "unsigned", bytes: 2, cType: "unsigned short" },
  uint32: { kind: "unsigned", bytes: 4, cType: "unsigned int" },
  uint64: { kind: "unsigned", bytes: 8, cType: "unsigned long long" },
  int8: { kind: "signed", bytes: 1, cType: "signed char" },
  int16: { kind: "signed", bytes: 2, cType: "short" },
  int32: { kind: "signed", bytes: 4, cType: "int" },
  int64: { kind: "signed", bytes: 8, cType: "long long" },
  float16: { kind: "half", bytes: 2, cType: "unsigned short" },
  bfloat16: { kind: "half", bytes: 2, cType: "unsigned short" },
  float32: { kind: "float", bytes: 4, cType: "float" },
  float64: { kind: "float", bytes: 8, cType: "double" },
  complex64: { kind: "complex", bytes: 8, cType: "float" },
  complex128: { kind: "complex", bytes: 16, cType: "double" },
} as const;

export type DType = keyof typeof table;
export const dtypes: Readonly<Record<DType, DTypeFacts>> = table;
export const dtypeNames = Object.keys(table) as readonly DType[];

/** Real floats of any width. */
export function isFloat(dtype: DType): boolean {
  return dtypes[dtype].kind === "float" || isHalf(dtype);
}

export function isHalf(dtype: DType): dtype is "float16" | "bfloat16" {
  return dtypes[dtype].kind === "half";
}

export function isComplex(dtype: DType): boolean {
  return dtypes[dtype].kind === "complex";
}

/** Floats and complex numbers: the dtypes that have gradients. */
export function isInexact(dtype: DType): boolean {
  return isFloat(dtype) || isComplex(dtype);
}

export function isInteger(dtype: DType): boolean {
  return dtype !== "bool" && !isInexact(dtype);
}

/** The dtype in which arithmetic on this one is done. */
export function widenHalf(dtype: DType): DType {
  return isHalf(dtype) ? "float32" : dtype;
}

/** A real dtype is its own part. */
export function partOf(dtype: DType): DType {
  return dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : dtype;
}

export function complexOf(dtype: DType): DType {
  return partOf(dtype) === "float64" ? "complex128" : "complex64";
}

export function checkDType(op: string, dtype: unknown): DType {
  if (typeof dtype === "string" && Object.hasOwn(table, dtype)) return dtype as DType;
  throw invalidArgument(op, `dtype must be one of ${dtypeNames.join(", ")}, got ${describeValue(dtype)}.`);
}

/** For ops that compare: gives the dtype back, unless it is complex. */
export function ordered(op: string, dtype: DType): DType {
  if (isComplex(dtype)) throw invalidArgument(op, `${dtype} has no order.`);
  return dtype;
}

/** The dtype in which two tensors are combined, by PyTorch's rules. */
export function promote(op: string, a: DType, b: DType): DType {
  if (a === b || b === "bool") return a;
  if (a === "bool") return b;
  if (isComplex(a) || isComplex(b)) return complexOf(promote(op, partOf(a), partOf(b)));
  if (isHalf(a) && isHalf(b)) return "float32";
  if (isFloat(a) !== isFloat(b)) return isFloat(a) ? a : b;
  if (isFloat(a) || dtypes[a].kind === dtypes[b].kind) return dtypes[a].bytes > dtypes[b].bytes ? a : b;
  const [signed, unsigned] = dtypes[a].kind === "signed" ? [a, b] : [b, a];
  if (unsigned === "uint64") {
    throw invalidArgument(op, `no integer dtype holds both ${a} and ${b}. Convert one with astype().`);
  }
  return `int${8 * Math.max(dtypes[signed].bytes, 2 * dtypes[unsigned].bytes)}` as DType;
}
