import type { Op, ReduceAttrs } from "@tenspool/compiler";
import type { Tensor } from "../tensor/tensor.ts";
import { call, checkOptions, copied } from "./call.ts";

export interface ReduceOptions {
  /** By default, all. */
  readonly axis?: number | readonly number[];
  /** Leaves the reduced axes in, with size 1. */
  readonly keepDims?: boolean;
}

/** The public form of a reduction. Its options are the axis, and the attributes that have defaults. */
export function reduction<Options extends ReduceOptions = ReduceOptions>(definition: {
  readonly op: Op<ReduceAttrs & Omit<Required<Options>, keyof ReduceOptions>>;
}): (x: Tensor, options?: Options) => Tensor {
  const defaults = definition.op.defaults as ReduceOptions as Options;
  const defaulted = Object.keys(defaults) as (keyof Options & string)[];
  const known = ["axis" as const, ...defaulted];
  return (x, options = {} as Options) => {
    const attrs = { axis: copied(checkOptions(definition.op.name, options, known).axis) } as Options;
    for (const name of defaulted) attrs[name] = options[name] ?? defaults[name];
    return call(definition as { op: Op }, [x], attrs);
  };
}
