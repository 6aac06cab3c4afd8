import * as tp from "tenspool";
import { expect, test } from "vitest";
import { expectClose, numbers } from "./expectations.ts";

/** Threefry-2x32 with 20 rounds, from the paper; a key, a counter and the result are two words each. */
function threefry(key, counter) {
  const words = (pair) => [Number(pair & 0xffffffffn), Number(pair >> 32n)];
  const schedule = words(key);
  schedule.push(schedule[0] ^ schedule[1] ^ 0x1bd11bda);
  let [x, y] = words(counter).map((word, at) => word + schedule[at]);
  for (let round = 1; round <= 20; round++) {
    const bits = [13, 15, 26, 6, 17, 29, 16, 24][(round - 1) % 8];
    x = (x + y) | 0;
    y = ((y << bits) | (y >>> (32 - bits))) ^ x;
    if (round % 4 === 0)
      [x, y] = [x + schedule[(round / 4) % 3], y + schedule[(round / 4 + 1) % 3] + round / 4];
  }
  return BigInt(x >>> 0) | (BigInt(y >>> 0) << 32n);
}

test("the reference gives Random123's known answers", () => {
  expect(threefry(0n, 0n)).toBe(0x99ba4efe_6b200159n);
  expect(threefry(2n ** 64n - 1n, 2n ** 64n - 1n)).toBe(0xbb002be7_1cb996fcn);
  expect(threefry(0x03707344_13198a2en, 0x85a308d3_243f6a88n)).toBe(0x483df7a0_c4923a9cn);
});

test("each draw has its own key, and each element its own counter", () => {
  const seed = 0x03707344_13198a2en;
  tp.random.seed(seed);
  for (const draw of [0n, 1n]) {
    const expected = Array.from({ length: 67 }, (_, at) => threefry(threefry(seed, draw), BigInt(at)));
    expect(tp.random.integers(0, 2n ** 64n, [67], { dtype: "uint64" }).toArray()).toEqual(expected);
  }
});

test("a seed gives the CPU's numbers, eagerly and compiled", () => {
  const draw = (device) => [
    tp.random.uniform([1001], { device }),
    tp.random.integers(-5, 5, [1001], { device }),
    tp.random.normal([1001], { device }),
  ];
  tp.random.seed(7);
  const expected = draw("cpu");
  for (const run of [draw, tp.jit(draw)]) {
    tp.random.seed(7);
    const [uniform, integers, normal] = run(tp.defaultDevice());
    expectClose(uniform, expected[0], 0);
    expectClose(integers, expected[1], 0);
    expectClose(normal, expected[2]);
  }
});

function moments(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return [mean, Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length)];
}

test.each(["float32", "float64"])("%s draws have the moments asked for", (dtype) => {
  tp.random.seed(1);
  const uniform = numbers(tp.random.uniform([20000], { low: 2, high: 3, dtype }));
  expect(uniform.filter((value) => value < 2 || value >= 3)).toEqual([]);
  expect(moments(uniform)).toEqual([expect.closeTo(2.5, 2), expect.closeTo(Math.sqrt(1 / 12), 2)]);
  const normal = numbers(tp.random.normal([20000], { mean: 1, std: 2, dtype }));
  expect(moments(normal)).toEqual([expect.closeTo(1, 1), expect.closeTo(2, 1)]);
});

test("integers cover their range and leave out its end", () => {
  tp.random.seed(1);
  expect(new Set(numbers(tp.random.integers(-2, 2, [200], { dtype: "int8" })))).toEqual(
    new Set([-2, -1, 0, 1]),
  );
});

test("a compiled function draws new numbers at each call, and for each draw within it", () => {
  const draw = tp.jit(() => [tp.random.uniform([4]), tp.random.uniform([4])]);
  tp.random.seed(1);
  expect(new Set([...draw(), ...draw(), ...draw()].flatMap(numbers)).size).toBe(24);
});

test.each(["float32", "bfloat16"])("a uniform %s never rounds up to the end of its range", (dtype) => {
  const low = dtype === "float32" ? 2 ** 22 : 64;
  const drawn = new Set(numbers(tp.random.uniform([200], { low, high: low + 1, dtype })));
  expect(drawn).toEqual(new Set([low, low + 0.5]));
});

test("an empty batch draws nothing, even at sizes that were unknown", () => {
  const noise = tp.trace(
    tp.vmap((x) => tp.random.uniform([tp.sizeOf(x, 0)])),
    [{ shape: [null, null] }],
  );
  expect(noise(tp.zeros([0, 3])).shape).toEqual([0, 3]);
});
