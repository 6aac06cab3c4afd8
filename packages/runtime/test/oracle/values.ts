import * as tp from "tenspool";

const arrayTypes = {
  bool: Uint8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** About two roundings for the half types, and room for another order of summation for the rest. */
const tolerances = {
  float16: 2e-3,
  bfloat16: 1.6e-2,
  float32: 4e-6,
  float64: 1e-13,
  complex64: 8e-6,
  complex128: 1e-13,
};

function elements({ carrier, data }) {
  return new arrayTypes[carrier](Uint8Array.from(Buffer.from(data, "base64")).buffer);
}

export function toTensor(encoded): tp.Tensor {
  const { dtype, shape } = encoded;
  const data = elements(encoded);
  if (!dtype.startsWith("complex")) return tp.tensor(data, { dtype, shape });
  const part = (parity) => data.filter((_, at) => at % 2 === parity);
  return tp.complex(tp.tensor(part(0), { shape }), tp.tensor(part(1), { shape }));
}

/**
 * Says how a tensor differs from the reference's, if it does. Errors are measured against each element or 1,
 * whichever is larger. With `cancels`, they are measured against the largest element: sums lose digits.
 */
export function difference(
  actual: tp.Tensor,
  expected,
  { exact = false, cancels = true, coarsest = [] } = {},
) {
  const [spec, wantedSpec] = [actual, expected].map(({ dtype, shape }) => `${dtype}[${shape}]`);
  if (spec !== wantedSpec) return `is ${spec}, and should be ${wantedSpec}`;
  const [got, wanted] = [actual.toTypedArray(), elements(expected)];
  const isExact = exact || !(actual.dtype in tolerances);
  const tolerance = Math.max(...[actual.dtype, ...coarsest].map((dtype) => tolerances[dtype] ?? 0));
  const sizes = isExact || !cancels ? [] : wanted.filter(Number.isFinite).map(Math.abs);
  const scale = sizes.reduce((a, b) => Math.max(a, b), 1);
  const agrees = (value, at) =>
    Object.is(value, wanted[at]) ||
    (!isExact &&
      Number.isFinite(wanted[at]) &&
      Math.abs(value - wanted[at]) <= tolerance * Math.max(scale, Math.abs(wanted[at])));
  const at = got.findIndex((value, position) => !agrees(value, position));
  const show = (value) => (Object.is(value, -0) ? "-0" : value);
  return at < 0 ? undefined : `has ${show(got[at])} at ${at} of ${spec}, and should have ${show(wanted[at])}`;
}
