import { expect, test } from "vitest";
import { inChild } from "./child.ts";

function compute(tp) {
  tp.random.seed(1);
  const x = tp.random.normal([700, 900]);
  const results = [x.sum(), x.sum({ axis: 0 }), x.softmax().max({ axis: 1 }), x.cumsum().slice(null, -1)];
  const whole = x.floor();
  const product = tp
    .jit(() => whole.matmul(whole.transpose()).add(1).relu())()
    .astype("float64")
    .sum({ axis: 0 });
  const fs = process.getBuiltinModule("node:fs");
  const names = fs
    .readdirSync("/proc/self/task")
    .map((task) => fs.readFileSync(`/proc/self/task/${task}/comm`, "utf8"));
  return {
    pool: names.filter((name) => name === "tenspool\n").length,
    results: [...results, product].map((y) => y.toArray()),
  };
}

test("TENSPOOL_THREADS sizes the pool, and changes no bit of a result", async () => {
  const one = await inChild(compute, { env: { TENSPOOL_THREADS: "1" } });
  const five = await inChild(compute, { env: { TENSPOOL_THREADS: "5" } });
  expect([one.pool, five.pool]).toEqual([0, 4]);
  expect(five.results).toEqual(one.results);
});
