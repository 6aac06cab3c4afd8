import { expect, test } from "vitest";
import { inChild } from "./child.ts";

test("a tensor of more than 2^31 elements is reached to its end", async () => {
  const results = await inChild((tp) => {
    const count = 2 ** 31 + 2 ** 16;
    const x = tp.concat([tp.ones([count - 1], { dtype: "uint8" }), tp.full([1], 7, { dtype: "uint8" })]);
    const grid = x.reshape([-1, 2 ** 16]);
    return [
      x.sum().item() - count,
      x.argmax().item() - count,
      x.add(1).slice(-1).item(),
      x.take(tp.tensor([BigInt(count - 1), -2n])).toArray(),
      x.slice([null, null, -1]).slice([0, 2]).toArray(),
      grid.max({ axis: 0 }).slice(-1).item(),
      grid.transpose().sum({ axis: 0 }).slice(-1).item(),
      tp
        .jit(() => tp.arange(count).max())()
        .item() - count,
      x.toTypedArray()[count - 1],
    ];
  });
  expect(results).toEqual([6, -1, 8, [7, 1], [7, 1], 7, 2 ** 16 + 6, -1, 7]);
});

test("a long run of training steps, ever new shapes and async calls leaves resident memory flat", async () => {
  const resident = await inChild(async (tp) => {
    const model = new tp.nn.Sequential([new tp.nn.Linear(32, 64), tp.relu, new tp.nn.Linear(64, 4)]);
    const optimizer = new tp.optim.AdamW(model.parameters());
    const step = (x, y) => optimizer.minimize(() => tp.nn.crossEntropy(model.forward(x), y));
    const fast = tp.jit(step);
    const batch = (size) => [tp.random.normal([size, 32]), tp.random.integers(0, 4, [size])];
    const sizes = [];
    for (let round = 0; round < 8; round++) {
      for (let each = 0; each < 10_000; each++) {
        step(...batch(16));
        await fast.async(...batch(16));
        tp.zeros([10_000 * round + each])
          .slice([0, 9])
          .sum();
      }
      sizes.push(process.memoryUsage.rss());
    }
    return sizes;
  });
  expect(Math.max(...resident.slice(4))).toBeLessThan(1.25 * Math.max(...resident.slice(0, 4)));
});
