import * as tp from "tenspool";
import type { Gpt } from "./model.ts";

/** Goes on from the prompt, a token at a time. At a temperature of 0 it takes the likeliest. */
export function* continuation(
  model: Gpt,
  prompt: Int32Array,
  length: number,
  temperature: number,
): Generator<number> {
  // The window is always whole and the position is a tensor, so this compiles once. Attention is causal, so
  // the filler after that position changes nothing.
  const predict = tp.jit((window: tp.Tensor, position: tp.Tensor) => {
    const logits = model.forward(window).slice(0).take(position);
    return temperature === 0 ? logits.argmax() : tp.random.categorical(logits.div(temperature));
  });
  let recent = [...prompt.slice(-model.context)];
  for (let count = 0; count < length; count++) {
    const window = new Int32Array(model.context);
    window.set(recent);
    const token = predict(
      tp.tensor(window, { shape: [1, model.context] }),
      tp.tensor(recent.length - 1, { dtype: "int32" }),
    ).item();
    recent = [...recent, token].slice(-model.context);
    yield token;
  }
}
