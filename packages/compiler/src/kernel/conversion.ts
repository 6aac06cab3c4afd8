import { type DType, dtypeNames, dtypes, isHalf } from "../types/dtype.ts";
import { ranges } from "../types/scalar.ts";
import { type Formula, type ScalarFunction, scalarFunction } from "./formula.ts";

const pun = "union { unsigned bits; float value; }";

/** By their bits, which needs neither headers nor hardware for half floats, and gives one result everywhere. */
const halfFormulas: Partial<Record<`${DType}>${DType}`, Formula>> = {
  "bfloat16>float32": `${pun} x = {unsigned(a) << 16}; return x.value;`,
  "float32>bfloat16": `
    ${pun} x; x.value = a;
    return (unsigned short)(a != a ? 0x7fc0u : (x.bits + 0x7fffu + (x.bits >> 16 & 1)) >> 16);`,
  "float16>float32": `
    unsigned size = a & 0x7fffu;
    ${pun} small, x; small.value = float(int(size)) * 0x1p-24f;
    x.bits = size < 0x400u ? small.bits : (size << 13) + (size >= 0x7c00u ? 0x70000000u : 0x38000000u);
    x.bits |= unsigned(a & 0x8000u) << 16;
    return x.value;`,
  // Adding 0.5 has the hardware round to a multiple of the least subnormal.
  "float32>float16": `
    ${pun} x, small; x.value = a;
    unsigned size = x.bits & 0x7fffffffu;
    small.bits = size; small.value += 0.5f;
    unsigned normal = (size - 0x38000000u + 0xfffu + (size >> 13 & 1)) >> 13;
    unsigned finite = size < 0x38800000u ? small.bits - 0x3f000000u : normal;
    return (unsigned short)((size > 0x7f800000u ? 0x7e00u : size >= 0x47800000u ? 0x7c00u : finite) | (x.bits >> 16 & 0x8000u));`,
};

/** Floats become integers by truncating and saturating, NaN as 0, so that all devices agree. */
function plainFormula(from: DType, to: DType): Formula {
  const { cType, kind } = dtypes[to];
  if (to === "bool") return "a != 0";
  if (dtypes[from].kind !== "float" || kind === "float") return `(${cType})a`;
  const [least, greatest] = ranges[to].map(BigInt);
  const top = `(${cType})${greatest}ULL`;
  const bottom = least === 0n ? `(${cType})0` : `(${cType})(-${top} - 1)`;
  return `a != a ? (${cType})0 : a >= T(${greatest + 1n}.0) ? ${top} : a <= T(${least}.0) ? ${bottom} : (${cType})a`;
}

/** Undefined where a half float has to go by way of float32. */
export function conversion(from: DType, to: DType): ScalarFunction | undefined {
  const formula = isHalf(from) || isHalf(to) ? halfFormulas[`${from}>${to}`] : plainFormula(from, to);
  return formula === undefined ? undefined : scalarFunction(`to_${to}`, [from], to, formula);
}

export function allConversions(): ScalarFunction[] {
  const real = dtypeNames.filter((dtype) => dtypes[dtype].kind !== "complex");
  return real.flatMap((from) => real.flatMap((to) => (from === to ? [] : (conversion(from, to) ?? []))));
}
