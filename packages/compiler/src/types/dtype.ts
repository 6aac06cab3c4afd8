import { describeValue, invalidArgument } from "../errors.ts";

export type DTypeKind = "bool" | "unsigned" | "signed" | "float";

interface DTypeFacts {
  readonly kind: DTypeKind;
  readonly bytes: number;
  /** Spelled without headers, which generated GPU source may not include. */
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
  float32: { kind: "float", bytes: 4, cType: "float" },
  float64: { kind: "float", bytes: 8, cType: "double" },
} as const;

export type DType = keyof typeof table;
export const dtypes: Readonly<Record<DType, DTypeFacts>> = table;
export const dtypeNames = Object.keys(table) as readonly DType[];

export function isFloat(dtype: DType): boolean {
  return dtypes[dtype].kind === "float";
}

export function isInteger(dtype: DType): boolean {
  return dtype !== "bool" && !isFloat(dtype);
}

export function checkDType(op: string, dtype: unknown): DType {
  if (typeof dtype === "string" && Object.hasOwn(table, dtype)) return dtype as DType;
  throw invalidArgument(op, `dtype must be one of ${dtypeNames.join(", ")}, got ${describeValue(dtype)}.`);
}

/** The dtype in which two tensors are combined, by PyTorch's rules. */
export function promote(op: string, a: DType, b: DType): DType {
  if (a === b || b === "bool") return a;
  if (a === "bool") return b;
  if (dtypes[a].kind === dtypes[b].kind) return dtypes[a].bytes > dtypes[b].bytes ? a : b;
  if (isFloat(a) || isFloat(b)) return isFloat(a) ? a : b;
  const [signed, unsigned] = dtypes[a].kind === "signed" ? [a, b] : [b, a];
  if (unsigned === "uint64") {
    throw invalidArgument(op, `no integer dtype holds both ${a} and ${b}. Convert one with astype().`);
  }
  return `int${8 * Math.max(dtypes[signed].bytes, 2 * dtypes[unsigned].bytes)}` as DType;
}
