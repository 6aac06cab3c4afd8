import {
  checkDType,
  type DType,
  describeValue,
  dtypes,
  type FloatFormat,
  floatFormat,
  invalidArgument,
  isComplex,
  isFloat,
  isInexact,
  isInteger,
  promote,
  promoteSpecs,
  ranges,
} from "@tenspool/compiler";
import { Tensor } from "../tensor/tensor.ts";

function dtypeOf(op: string, given: DType | Tensor): DType {
  return given instanceof Tensor ? given.dtype : checkDType(op, given);
}

/** The limits of a float dtype, or of the parts of a complex one. */
export function finfo(type: DType | Tensor): FloatFormat {
  const dtype = dtypeOf("finfo", type);
  if (isInexact(dtype)) return floatFormat(dtype);
  throw invalidArgument("finfo", `needs a float or complex dtype, got ${dtype}.`);
}

export interface IntegerFormat {
  readonly bits: number;
  /** A bigint for 64 bits, as the elements read. */
  readonly min: number | bigint;
  readonly max: number | bigint;
}

export function iinfo(type: DType | Tensor): IntegerFormat {
  const dtype = dtypeOf("iinfo", type);
  if (!isInteger(dtype)) throw invalidArgument("iinfo", `needs an integer dtype, got ${dtype}.`);
  const bits = 8 * dtypes[dtype].bytes;
  const [min, max] = bits === 64 ? ranges[dtype] : ranges[dtype].map(Number);
  return { bits, min, max };
}

/** The dtype in which these would be added. */
export function resultType(first: DType | Tensor, ...others: readonly (DType | Tensor)[]): DType {
  const specs = [first, ...others].map((each) =>
    each instanceof Tensor ? each.layout : { dtype: checkDType("resultType", each), shape: null },
  );
  return promoteSpecs("resultType", specs);
}

/** Whether promotion turns the one into the other. */
export function canCast(from: DType | Tensor, to: DType): boolean {
  const pair = [dtypeOf("canCast", from), checkDType("canCast", to)];
  const unrelated = pair.includes("uint64") && pair.some((dtype) => dtypes[dtype].kind === "signed");
  return !unrelated && promote("canCast", pair[0], to) === to;
}

const kinds = {
  "signed integer": (dtype: DType) => dtypes[dtype].kind === "signed",
  "unsigned integer": (dtype: DType) => dtypes[dtype].kind === "unsigned",
  integral: isInteger,
  "real floating": isFloat,
  "complex floating": isComplex,
  numeric: (dtype: DType) => dtype !== "bool",
};

export type DTypeClass = DType | keyof typeof kinds;

/** Whether a dtype is any of these, or of any of these kinds. */
export function isDType(type: DType | Tensor, kind: DTypeClass | readonly DTypeClass[]): boolean {
  const dtype = dtypeOf("isDType", type);
  return [kind].flat().some((given) => {
    const each = typeof given === "string" ? given : "";
    if (Object.hasOwn(kinds, each)) return kinds[each as keyof typeof kinds](dtype);
    if (Object.hasOwn(dtypes, each)) return each === dtype;
    const known = Object.keys(kinds).join(", ");
    throw invalidArgument(
      "isDType",
      `the kind must be a dtype or one of ${known}, got ${describeValue(given)}.`,
    );
  });
}
