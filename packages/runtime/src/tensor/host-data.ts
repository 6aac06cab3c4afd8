import {
  checkFits,
  checkShape,
  type DType,
  describeValue,
  formatShape,
  invalidArgument,
  isScalar,
  maxRank,
  type Scalar,
  sizeOfShape,
  TenspoolError,
} from "@tenspool/compiler";

export const arrayTypes = {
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
  bool: Uint8Array,
} as const satisfies Record<DType, unknown>;

export type TypedArray = (typeof arrayTypes)[DType]["prototype"];
export type NestedArray = Scalar | NestedArray[];
export type HostData = Scalar | TypedArray | Uint8ClampedArray | readonly HostData[];

export interface FlatData {
  readonly data: ArrayBufferView;
  readonly dtype: DType;
  readonly shape: readonly number[];
}

const dtypeByTag = new Map<unknown, DType>([
  ...Object.entries(arrayTypes)
    .toReversed()
    .map(([dtype, type]) => [type.name, dtype as DType] as const),
  ["Uint8ClampedArray", "uint8"],
]);

/** By tag, which also knows arrays from another realm. */
function typedArrayDType(value: unknown): DType | undefined {
  return ArrayBuffer.isView(value) ? dtypeByTag.get((value as TypedArray)[Symbol.toStringTag]) : undefined;
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayDType(value) !== undefined;
}

export function newTypedArray(dtype: DType, length: number): TypedArray {
  try {
    return new arrayTypes[dtype](length);
  } catch {
    throw new TenspoolError(
      "ResourceExhausted",
      `JavaScript cannot hold ${length} ${dtype} values in one array. Work in slices.`,
    );
  }
}

/** The first element at each depth decides the shape and the dtype. */
function inspect(data: unknown): { shape: number[]; dtype: DType } {
  const shape: number[] = [];
  let dtype: DType | undefined;
  let first = data;
  for (; isList(first); first = first[0]) {
    if (shape.push(first.length) > maxRank)
      throw invalidArgument("tensor", `a tensor has at most ${maxRank} axes.`);
    dtype = typedArrayDType(first);
  }
  return {
    shape,
    dtype: dtype ?? (typeof first === "boolean" ? "bool" : typeof first === "bigint" ? "int64" : "float32"),
  };
}

function converterTo(dtype: DType): (value: Scalar) => number | bigint {
  if (dtype === "bool") return (value) => Number(Number(value) !== 0);
  if (dtype === "float32" || dtype === "float64") return Number;
  const convert = dtype === "int64" || dtype === "uint64" ? BigInt : Number;
  return (value) => {
    checkFits("tensor", value, dtype);
    return convert(value);
  };
}

/** A typed array is passed on as it is, in its own dtype. */
export function flatten(source: HostData, wanted: DType | undefined): FlatData {
  const own = typedArrayDType(source);
  if (own !== undefined)
    return { data: source as TypedArray, dtype: own, shape: [(source as TypedArray).length] };

  const { shape, dtype: found } = inspect(source);
  const dtype = wanted ?? found;
  checkShape("tensor", shape, dtype);
  const data = newTypedArray(dtype, sizeOfShape(shape));
  const convert = converterTo(dtype);
  // A guessed bool would turn any number after it into true.
  const onlyBooleans = wanted === undefined && dtype === "bool";
  const path: number[] = [];
  let position = 0;
  const refuse = (depth: number, expected: string, got: unknown): never => {
    const place = depth === 0 ? "" : ` at [${path.slice(0, depth).join(", ")}]`;
    const found = isList(got) ? `an array of ${got.length}` : describeValue(got);
    throw invalidArgument("tensor", `expected ${expected}${place}, got ${found}.`);
  };
  const visit = (item: unknown, depth: number): void => {
    if (depth === shape.length) {
      if (onlyBooleans ? typeof item !== "boolean" : !isScalar(item))
        refuse(depth, onlyBooleans ? "a boolean" : "a number", item);
      data[position++] = convert(item as Scalar);
      return;
    }
    if (!isList(item) || item.length !== shape[depth])
      refuse(depth, `an array of ${shape[depth]}, for shape ${formatShape(shape)},`, item);
    for (let index = 0; index < shape[depth]; index++) {
      path[depth] = index;
      visit((item as ArrayLike<unknown>)[index], depth + 1);
    }
  };
  visit(source, 0);
  return { data, dtype, shape };
}

export function nest(data: TypedArray, dtype: DType, shape: readonly number[]): NestedArray {
  let position = 0;
  const build = (depth: number): NestedArray => {
    if (depth === shape.length) return dtype === "bool" ? data[position++] !== 0 : data[position++];
    const items: NestedArray[] = new Array(shape[depth]);
    for (let index = 0; index < shape[depth]; index++) items[index] = build(depth + 1);
    return items;
  };
  return build(0);
}
