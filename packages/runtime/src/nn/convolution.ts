import {
  type ConvolutionAttrs,
  checkCount,
  convolutionAxes,
  invalidArgument,
  type Op,
  ops,
  type PerAxis,
  perAxis,
  sizeOfShape,
} from "@tenspool/compiler";
import { isPlainObject } from "../functions/tree.ts";
import { call, checkOptions, copied } from "../ops/call.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Variable } from "../variable.ts";
import { Module } from "./module.ts";
import { type BiasOptions, fanInVariable, present } from "./parameters.ts";

export interface ConvOptions {
  readonly stride?: PerAxis;
  /** Zeros at both ends of each axis. "same" keeps the input's size, and needs a stride of 1. */
  readonly padding?: PerAxis | "same" | "valid";
  readonly dilation?: PerAxis;
  readonly groups?: number;
}

export interface ConvTransposeOptions extends ConvOptions {
  readonly padding?: PerAxis;
  /** Lengthens the end of each axis, to choose among the sizes that a stride maps to the input's. */
  readonly outputPadding?: PerAxis;
}

type AnyOptions = Partial<ConvolutionAttrs>;

interface Kind {
  readonly op: Op<ConvolutionAttrs>;
  readonly dims: number;
  readonly transposed: boolean;
}

const kinds = {
  Conv1d: { op: ops.conv1d.op, dims: 1, transposed: false },
  Conv2d: { op: ops.conv2d.op, dims: 2, transposed: false },
  ConvTranspose1d: { op: ops.convTranspose1d.op, dims: 1, transposed: true },
  ConvTranspose2d: { op: ops.convTranspose2d.op, dims: 2, transposed: true },
} satisfies Record<string, Kind>;

function optionNames({ transposed }: Kind): (keyof AnyOptions)[] {
  return ["stride", "padding", "dilation", "groups", ...(transposed ? (["outputPadding"] as const) : [])];
}

function attributes({
  stride = 1,
  padding = 0,
  dilation = 1,
  groups = 1,
  outputPadding,
}: AnyOptions): ConvolutionAttrs {
  return {
    stride: copied(stride),
    padding: copied(padding),
    dilation: copied(dilation),
    groups,
    outputPadding: copied(outputPadding),
  };
}

export interface Convolve<Options> {
  (x: Tensor, weight: Tensor, bias?: Tensor | null, options?: Options): Tensor;
  (x: Tensor, weight: Tensor, options: Options): Tensor;
}

function convolve<Options extends AnyOptions>(kind: Kind): Convolve<Options> {
  return (x: Tensor, weight: Tensor, third?: Tensor | Options | null, fourth?: Options) => {
    const [bias, options] = isPlainObject(third) ? [undefined, third] : [third as Tensor | undefined, fourth];
    const attrs = attributes(checkOptions<AnyOptions>(kind.op.name, options ?? {}, optionNames(kind)));
    return call(kind, [x, weight, ...present(bias)], attrs);
  };
}

/** Of [batch, in, length] with a weight [out, in / groups, kernel]. The batch axis is optional. */
export const conv1d = convolve<ConvOptions>(kinds.Conv1d);
/** Of [batch, in, height, width] with a weight [out, in / groups, height, width]. The batch axis is optional. */
export const conv2d = convolve<ConvOptions>(kinds.Conv2d);
/** With a weight [in, out / groups, kernel]. */
export const convTranspose1d = convolve<ConvTransposeOptions>(kinds.ConvTranspose1d);
/** With a weight [in, out / groups, height, width]. */
export const convTranspose2d = convolve<ConvTransposeOptions>(kinds.ConvTranspose2d);

type LayerArguments<Options> = [
  inChannels: number,
  outChannels: number,
  kernelSize: PerAxis,
  options?: Options & BiasOptions,
];

abstract class Convolution extends Module {
  weight: Variable;
  bias: Variable | undefined;
  readonly #kind: Kind;
  readonly #attrs: ConvolutionAttrs;

  protected constructor(
    name: keyof typeof kinds,
    ...[inChannels, outChannels, kernelSize, options = {}]: LayerArguments<AnyOptions>
  ) {
    super();
    const kind = kinds[name];
    const { bias = true } = checkOptions(name, options, [...optionNames(kind), "bias", "dtype", "device"]);
    this.#kind = kind;
    this.#attrs = attributes(options);
    convolutionAxes(name, this.#attrs, kind.dims, kind.transposed);
    const { groups } = this.#attrs;
    const channels = [
      checkCount(name, "outChannels", outChannels),
      checkCount(name, "inChannels", inChannels),
    ];
    if (channels.some((count) => count % groups !== 0)) {
      throw invalidArgument(
        name,
        `the channels must divide into ${groups} groups, got ${inChannels} and ${outChannels}.`,
      );
    }
    const [whole, part] = kind.transposed ? channels.toReversed() : channels;
    const filter = [part / groups, ...perAxis(name, "the kernel size", kernelSize, kind.dims)];
    this.weight = fanInVariable([whole, ...filter], sizeOfShape(filter), options);
    this.bias = bias ? fanInVariable([outChannels], sizeOfShape(filter), options) : undefined;
  }

  forward(x: Tensor): Tensor {
    return call(this.#kind, [x, this.weight, ...present(this.bias)], this.#attrs);
  }
}

export class Conv1d extends Convolution {
  constructor(...args: LayerArguments<ConvOptions>) {
    super("Conv1d", ...args);
  }
}

export class Conv2d extends Convolution {
  constructor(...args: LayerArguments<ConvOptions>) {
    super("Conv2d", ...args);
  }
}

export class ConvTranspose1d extends Convolution {
  constructor(...args: LayerArguments<ConvTransposeOptions>) {
    super("ConvTranspose1d", ...args);
  }
}

export class ConvTranspose2d extends Convolution {
  constructor(...args: LayerArguments<ConvTransposeOptions>) {
    super("ConvTranspose2d", ...args);
  }
}
