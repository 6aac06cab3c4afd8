import { type FlattenOptions, flatten } from "../ops/axes.ts";
import { layerOf } from "./stateless.ts";

/** Unlike `tp.flatten`, it begins at axis 1 by default, which keeps the batch. */
export class Flatten extends layerOf((x, options: FlattenOptions = {}) =>
  flatten(x, { startAxis: 1, ...options }),
) {}

export class Identity extends layerOf((x) => x) {}
