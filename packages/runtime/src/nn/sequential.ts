import { describeValue, invalidArgument } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { Module } from "./module.ts";

export type Layer = (Module & { forward(x: Tensor): Tensor }) | ((x: Tensor) => Tensor);

/** Runs modules and plain functions in turn. Each is named by its position, as in PyTorch. */
export class Sequential extends Module {
  readonly layers: readonly Layer[];

  constructor(layers: readonly Layer[]) {
    super();
    if (!Array.isArray(layers))
      throw invalidArgument("Sequential", `expected an array of layers, got ${describeValue(layers)}.`);
    const wrong = layers.findIndex(
      (layer) => typeof layer !== "function" && typeof layer?.forward !== "function",
    );
    if (wrong >= 0) {
      throw invalidArgument(
        "Sequential",
        `layer ${wrong} must be a module or a function, got ${describeValue(layers[wrong])}.`,
      );
    }
    this.layers = [...layers];
  }

  forward(x: Tensor): Tensor {
    return this.layers.reduce(
      (value, layer) => (typeof layer === "function" ? layer(value) : layer.forward(value)),
      x,
    );
  }

  protected override members(): [string, unknown][] {
    return [...Object.entries(this.layers), ...super.members().filter(([name]) => name !== "layers")];
  }
}
