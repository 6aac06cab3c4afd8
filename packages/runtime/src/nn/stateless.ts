import type { Tensor } from "../tensor/tensor.ts";
import { Module } from "./module.ts";

export type LayerClass<Args extends unknown[]> = new (
  ...args: Args
) => Module & { forward(x: Tensor): Tensor };

export type LossClass<Options> = new (
  options?: Options,
) => Module & { forward(input: Tensor, target: Tensor): Tensor };

/** A module whose constructor takes the function's other arguments. */
export function layerOf<Args extends unknown[]>(f: (x: Tensor, ...args: Args) => Tensor): LayerClass<Args> {
  return class extends Module {
    readonly #args: Args;

    constructor(...args: Args) {
      super();
      this.#args = args;
    }

    forward(x: Tensor): Tensor {
      return f(x, ...this.#args);
    }
  };
}

export function lossOf<Options>(
  f: (input: Tensor, target: Tensor, options?: Options) => Tensor,
): LossClass<Options> {
  return class extends Module {
    readonly #options: Options | undefined;

    constructor(options?: Options) {
      super();
      this.#options = options;
    }

    forward(input: Tensor, target: Tensor): Tensor {
      return f(input, target, this.#options);
    }
  };
}
