import * as tp from "tenspool";
import { beforeEach, expect, test } from "vitest";
import { expectClose, numbers } from "./expectations.ts";
import { counting } from "./samples.ts";

const draws = 6000;
/** Four standard deviations of a frequency, at most. */
const chance = 2 / Math.sqrt(draws);
const frequencies = (classes, count) => classes.oneHot(count).mean({ axis: -2 });

beforeEach(() => tp.random.seed(5));

test("a permutation holds each entry once", () => {
  const order = tp.random.permutation(200);
  expect(numbers(order)).not.toEqual(numbers(tp.arange(200)));
  expectClose(order.sort(), tp.arange(200), 0);
  const rows = counting([9, 2]);
  expectClose(tp.random.permutation(rows).sort({ axis: 0 }), rows, 0);
});

test("under vmap each example has its own permutation, and all are equally likely", () => {
  const orders = tp.vmap((x) => tp.random.permutation(x))(tp.arange(3).broadcastTo([draws, 3]));
  const { counts } = orders.slice(null, 0).mul(3).add(orders.slice(null, 1)).uniqueCounts();
  expectClose(counts.div(draws), Array(6).fill(1 / 6), chance);
});

test("bernoulli follows its probabilities", () => {
  const outcomes = tp.random.bernoulli(tp.tensor([0, 0.3, 1]), [draws, 3]);
  expect(outcomes.dtype).toBe("bool");
  expectClose(outcomes.mean({ axis: 0 }), [0, 0.3, 1], chance);
  expectClose(outcomes.sum({ axis: 0 }).slice([0, 3, 2]), [0, draws], 0);
  expectClose(tp.random.bernoulli(0.8, [draws], { dtype: "float32" }).mean(), 0.8, chance);
});

test("categorical follows the softmax, and never picks a masked class", () => {
  const logits = tp.tensor([
    [0, 1, -Infinity, 2],
    [-Infinity, 1000, 1000, -Infinity],
  ]);
  const many = frequencies(tp.random.categorical(logits, { count: draws }), 4);
  expectClose(many, logits.softmax(), chance);
  expect(many.equal(0).toArray()).toEqual(logits.isInf().toArray());
  const single = tp.vmap((row) => tp.random.categorical(row))(logits.slice(0).broadcastTo([draws, 4]));
  expectClose(frequencies(single, 4), logits.slice(0).softmax(), chance);
});

test("a seed gives the same draws eagerly, traced at unknown sizes, and on the CPU", () => {
  const sample = (x) => [
    tp.random.permutation(x),
    tp.random.bernoulli(x.div(60)),
    tp.random.categorical(x.div(9)),
  ];
  const x = counting([12, 5]);
  const traced = tp.trace(sample, [{ shape: [null, null], dtype: "float32" }]);
  const [eager, ...others] = [() => sample(x), () => traced(x), () => sample(x.to("cpu"))].map((draw) => {
    tp.random.seed(5);
    return draw().map(numbers);
  });
  expect(others).toEqual([eager, eager]);
});
