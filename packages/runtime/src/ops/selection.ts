// The shapes of these results depend on values, so each waits for the device, and none can be traced.
import {
  checkInteger,
  formatShape,
  invalidArgument,
  isComplex,
  isInexact,
  isInteger,
  ops,
  sameNumbers,
  sizeOfShape,
} from "@tenspool/compiler";
import { checkTensor } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { flatten } from "./axes.ts";
import { call, checkEager, checkOptions } from "./call.ts";
import { imag, real } from "./complex.ts";
import { zeros, zerosLike } from "./creation.ts";
import { floorDivide, notEqual, remainder, sub } from "./elementwise.ts";
import { indexAdd } from "./indexing.ts";
import { stack } from "./joining.ts";
import { pad, reshape, slice, take } from "./manipulation.ts";
import { cumsum, max, min } from "./reductions.ts";
import { argsort } from "./sorting.ts";
import { countNonzero, diff } from "./statistics.ts";
import { item } from "./transfer.ts";

const useWhere = "Use where() to keep the shape, or call it outside the function.";

function positionsOfNonzero(x: Tensor): Tensor {
  return call(ops.flatNonzero, [x], { count: item(countNonzero(x)) });
}

function coordinatesOfNonzero(op: string, x: Tensor): Tensor[] {
  checkEager(op, useWhere);
  const { shape } = checkTensor(op, x);
  if (shape.length === 0) throw invalidArgument(op, "needs a tensor of rank 1 or more, got [].");
  const positions = positionsOfNonzero(x);
  return shape.map((size, axis) => {
    const entries =
      axis === shape.length - 1 ? positions : floorDivide(positions, sizeOfShape(shape.slice(axis + 1)));
    return axis === 0 ? entries : remainder(entries, size);
  });
}

/** As NumPy's: for each axis, the int64 coordinates of the elements that are not 0. Eager only. */
export function nonzero(x: Tensor): Tensor[] {
  return coordinatesOfNonzero("nonzero", x);
}

/** A row of coordinates for each element that is not 0. Eager only. */
export function argwhere(x: Tensor): Tensor {
  return stack(coordinatesOfNonzero("argwhere", x), { axis: 1 });
}

/** Python's `x[mask]`: the mask covers the leading axes, which become one. Eager only. */
export function maskedSelect(x: Tensor, mask: Tensor): Tensor {
  checkEager("maskedSelect", useWhere);
  const { dtype, shape, rank, size } = checkTensor("maskedSelect", mask);
  const leading = checkTensor("maskedSelect", x).shape.slice(0, rank);
  if (dtype !== "bool" || !sameNumbers(shape, leading)) {
    const got = `${dtype}${formatShape(shape)} for ${formatShape(x.shape)}`;
    throw invalidArgument(
      "maskedSelect",
      `needs a bool mask with the sizes of the leading axes, got ${got}.`,
    );
  }
  return take(reshape(x, [size, ...x.shape.slice(rank)]), positionsOfNonzero(mask));
}

export interface Unique {
  /** In ascending order. Each NaN counts as a value of its own. */
  readonly values: Tensor;
  /** The row-major position at which each value first occurs. */
  readonly indices: Tensor;
  /** For each element, the place of its value. */
  readonly inverseIndices: Tensor;
  readonly counts: Tensor;
}

/** Complex numbers go by their real parts, and then their imaginary parts. */
function totalOrder(elements: Tensor): Tensor {
  if (!isComplex(elements.dtype)) return argsort(elements);
  const minor = argsort(imag(elements));
  return take(minor, argsort(take(real(elements), minor)));
}

/** Sorts the elements into runs of equal ones, and works out the fields asked for. */
function distinct<Field extends keyof Unique>(
  op: string,
  x: Tensor,
  fields: readonly Field[],
): Pick<Unique, Field> {
  checkEager(op, "Call it outside the function.");
  const elements = flatten(checkTensor(op, x));
  const order = totalOrder(elements);
  const sorted = take(elements, order);
  const changes = notEqual(slice(sorted, [1]), slice(sorted, [0, -1]));
  const beginsRun = pad(changes, [[Math.min(1, x.size), 0]], { value: true });
  const starts = positionsOfNonzero(beginsRun);
  const makers: Record<keyof Unique, () => Tensor> = {
    values: () => take(sorted, starts),
    indices: () => take(order, starts),
    inverseIndices: () => reshape(indexAdd(zerosLike(order), order, sub(cumsum(beginsRun), 1)), x.shape),
    counts: () => diff(pad(starts, [[0, 1]], { value: x.size })),
  };
  return Object.fromEntries(fields.map((field) => [field, makers[field]()])) as Record<Field, Tensor>;
}

/** The distinct elements, in ascending order. Eager only, like the other three. */
export function unique(x: Tensor): Tensor {
  return distinct("unique", x, ["values"]).values;
}

export function uniqueCounts(x: Tensor): Pick<Unique, "values" | "counts"> {
  return distinct("uniqueCounts", x, ["values", "counts"]);
}

export function uniqueInverse(x: Tensor): Pick<Unique, "values" | "inverseIndices"> {
  return distinct("uniqueInverse", x, ["values", "inverseIndices"]);
}

export function uniqueAll(x: Tensor): Unique {
  return distinct("uniqueAll", x, ["values", "indices", "inverseIndices", "counts"]);
}

export interface BincountOptions {
  /** What each element adds, in place of 1. */
  readonly weights?: Tensor;
  readonly minLength?: number;
}

/** How often each of 0, 1, 2, ... occurs in a vector. Eager only. */
export function bincount(x: Tensor, options: BincountOptions = {}): Tensor {
  checkEager("bincount", "Use indexAdd() on zeros of a fixed size.");
  const { weights, minLength = 0 } = checkOptions("bincount", options, ["weights", "minLength"]);
  const { dtype, shape, size, device } = checkTensor("bincount", x);
  if (!isInteger(dtype) || shape.length !== 1 || (size > 0 && item(min(x)) < 0)) {
    throw invalidArgument(
      "bincount",
      `needs a vector of integers, none negative, got ${dtype}${formatShape(shape)}.`,
    );
  }
  if (weights !== undefined && !sameNumbers(checkTensor("bincount", weights).shape, shape)) {
    throw invalidArgument(
      "bincount",
      `needs weights ${formatShape(shape)}, got ${formatShape(weights.shape)}.`,
    );
  }
  const length = Math.max(
    checkInteger("bincount", "minLength", minLength, 0),
    size > 0 ? item(max(x)) + 1 : 0,
  );
  const total = weights !== undefined && isInexact(weights.dtype) ? weights.dtype : "int64";
  return indexAdd(zeros([length], { dtype: total, device }), x, weights ?? 1);
}
