import * as tp from "tenspool";
import { expect, test } from "vitest";

test("sync and async work keep their order", async () => {
  const w = tp.variable(tp.ones([64]));
  const triple = tp.jit(() => w.assign(w.mul(3)).sum());
  const first = triple.async();
  const between = w.read();
  w.assignAdd(tp.ones([64]));
  const second = triple.async();
  expect([(await first).item(), (await second).item()]).toEqual([192, 768]);
  expect((await between.ready()).sum().item()).toBe(192);
});

test("an error rejects its own call alone, and spoils no variable", async () => {
  const total = tp.variable(tp.tensor(0));
  const table = tp.tensor([10, 20]);
  const f = tp.jit((index) => total.assignAdd(table.take(index)).read());
  const outcomes = await Promise.allSettled([0n, 5n, 1n].map((index) => f.async(tp.tensor(index))));
  expect(outcomes.map((outcome) => outcome.value?.item() ?? outcome.reason.message)).toEqual([
    10,
    "OutOfRange: take: index 5 is out of range for size 2.",
    30,
  ]);
  await expect(f.async(tp.tensor(0.5))).rejects.toThrow("indices must be integers");
});

test("an input may be disposed while a call uses it", async () => {
  const x = tp.full([1000], 2);
  const pending = tp.jit((x) => x.square().sum()).async(x);
  x.dispose();
  tp.full([1000], 9);
  expect((await pending).item()).toBe(4000);
  expect(() => x.add(1)).toThrow("The tensor has been disposed.");
});
