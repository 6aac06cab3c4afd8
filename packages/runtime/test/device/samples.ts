import * as tp from "tenspool";

export function countOf(shape) {
  return shape.reduce((count, size) => count * size, 1);
}

/** Scrambled whole numbers from -8 to 8, whose sums and products are exact in any order. */
export function wholeNumbers(count, salt = 0) {
  return Array.from(
    { length: count },
    (_, at) => ((Math.imul(at + 1 + 977 * salt, 0x9e3779b1) >>> 9) % 17) - 8,
  );
}

export function sample(shape, salt = 0, dtype = "float32") {
  return tp.tensor(wholeNumbers(countOf(shape), salt), { shape, dtype });
}

/** 0, 1, 2, ... copied from JavaScript, so that it owes nothing to a kernel. */
export function counting(shape, dtype = "float32") {
  return tp.tensor([...Array(countOf(shape)).keys()], { shape, dtype });
}

export function indices(values) {
  return tp.tensor(values, { dtype: "int32" });
}
