import * as tp from "tenspool";
import { expect, test } from "vitest";
import { expectClose } from "../device/expectations.ts";
import { sample } from "../device/samples.ts";

const { nn } = tp;

/** The ops whose gradients are written by hand, which PyTorch's first derivatives do not fully check. */
const cases = {
  conv2d: [(x, w) => nn.conv2d(x, w, null, { stride: [2, 1], padding: 1 }), [1, 2, 4, 3], [2, 2, 3, 2]],
  depthwise: [(x, w) => nn.conv1d(x, w, null, { stride: 2, groups: 2, dilation: 2 }), [2, 2, 7], [2, 1, 2]],
  convTranspose1d: [(x, w) => nn.convTranspose1d(x, w, null, { stride: 2 }), [1, 2, 3], [2, 2, 3]],
  maxPool1d: [(x) => nn.maxPool1d(x, 3, { stride: 2, padding: 1 }), [2, 6]],
  batchNorm: [(x, weight) => nn.batchNorm(x, null, null, { weight, training: true }), [3, 2, 2], [2]],
  rmsNorm: [(x) => nn.rmsNorm(x, 3), [2, 3]],
  attention: [(q, k) => nn.scaledDotProductAttention(q, k, k, { causal: true }), [3, 2], [3, 2]],
  activations: [(x) => tp.concat([nn.gelu(x), nn.gelu(x, { approximate: "tanh" }), nn.silu(x)]), [7]],
  binaryCrossEntropy: [(p, t) => nn.binaryCrossEntropy(p.sigmoid(), t.sigmoid()), [3], [3]],
};

test.each(Object.entries(cases))("%s has the right second derivatives", (_, [f, ...shapes]) => {
  tp.random.seed(1);
  const inputs = shapes.map((shape) => tp.random.normal(shape, { dtype: "float64" }));
  const gradients = (...given) =>
    tp.concat(
      tp
        .grad((all) =>
          f(...all)
            .sin()
            .sum(),
        )(given)
        .map((each) => each.flatten()),
    );
  expect(() => tp.checkGradients(gradients, inputs)).not.toThrow();
});

test("a batch whose patches are made in several chunks agrees with its examples one by one", () => {
  const [x, weight] = [sample([5, 1, 250_000]), sample([2, 1, 16], 1)];
  const run = tp.jit((x) => {
    const [ofInput, ofWeight] = tp.grad(([x, w]) => nn.conv1d(x, w).abs().sum())([x, weight]);
    return [nn.conv1d(x, weight), ofInput, ofWeight];
  });
  const examples = [0, 1, 2, 3, 4].map((at) => x.slice([at, at + 1]));
  const [y, ofInput, ofWeight] = run(x);
  const apart = examples.map((example) => run(example));
  expectClose(y, tp.concat(apart.map(([each]) => each)), 0);
  expectClose(ofInput, tp.concat(apart.map(([, each]) => each)), 0);
  expectClose(
    ofWeight,
    apart.map(([, , each]) => each).reduce((a, b) => a.add(b)),
    0,
  );
});
