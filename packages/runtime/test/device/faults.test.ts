import * as tp from "tenspool";
import { describe, expect, test } from "vitest";
import { failure, numbers } from "./expectations.ts";
import { counting, indices } from "./samples.ts";

describe.each([
  ["eagerly", (f) => f],
  ["compiled", tp.jit],
])("%s", (_, prepare) => {
  test.each([3n, -4n, 2n ** 63n - 1n, -(2n ** 63n)])("index %s is reported once", (index) => {
    const take = prepare((x, at) => x.take(at));
    expect(failure(() => take(counting([3]), tp.tensor([0n, index])).toArray())).toBe(
      `OutOfRange: take: index ${index} is out of range for size 3.`,
    );
    expect(numbers(take(counting([3]), tp.tensor([0n, 2n])))).toEqual([0, 2]);
  });

  test("nothing can be taken from an empty axis", () => {
    expect(failure(() => prepare(tp.take)(tp.zeros([0, 2]), indices([0])))).toBe(
      "OutOfRange: take: index 0 is out of range for size 0.",
    );
  });

  test("an index is checked even if the result is dropped", () => {
    expect(failure(() => prepare((x, at) => void x.takeAlongAxis(at))(counting([3]), indices([7])))).toBe(
      "OutOfRange: takeAlongAxis: index 7 is out of range for size 3.",
    );
  });

  test("of two failures, the first is reported", () => {
    const step = prepare((x) => {
      tp.assert(tp.concat([x, x]).less(0), "first");
      tp.assert(x.less(0), "second");
    });
    expect(failure(() => step(counting([3])))).toBe("InvalidArgument: assert: first");
  });

  test("writes before a failed assertion happen, and those after it do not", () => {
    const [before, after] = [tp.variable(tp.tensor(0)), tp.variable(tp.tensor(0))];
    const step = prepare((x) => {
      before.assignAdd(1);
      tp.assert(x.less(4999), "too large");
      before.assignAdd(10);
      after.assignAdd(1);
    });
    expect(failure(() => step(counting([5000])))).toBe("InvalidArgument: assert: too large");
    expect([before.item(), after.item()]).toEqual([1, 0]);
    step(counting([5000]).sub(1));
    expect([before.item(), after.item()]).toEqual([12, 1]);
  });
});

test("a write that a fault stopped leaves earlier snapshots and the variable intact", () => {
  const v = tp.variable(counting([3]));
  const snapshot = v.read();
  const step = tp.jit((at) => void v.assign(v.take(at)));
  expect(failure(() => step(indices([2, 1, 9])))).toBe(
    "OutOfRange: take: index 9 is out of range for size 3.",
  );
  expect([snapshot, v].map(numbers)).toEqual([
    [0, 1, 2],
    [0, 1, 2],
  ]);
});
