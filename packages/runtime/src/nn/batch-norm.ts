import { compatible, formatShape, invalidArgument, ops } from "@tenspool/compiler";
import { call, callForAll, checkNumber, checkOptions } from "../ops/call.ts";
import { ones, zeros } from "../ops/creation.ts";
import { div } from "../ops/elementwise.ts";
import { checkTensor } from "../tensor/operand.ts";
import { Tensor } from "../tensor/tensor.ts";
import { Variable, variable } from "../variable.ts";
import { AffineNorm, affineInputs, epsilonOf, type NormLayerOptions, type NormOptions } from "./affine.ts";
import { placement, present } from "./parameters.ts";

export interface BatchNormOptions extends NormOptions {
  /** Uses the batch's statistics, and moves the running ones toward them. False by default. */
  readonly training?: boolean;
  /** How far they move. 0.1 by default. */
  readonly momentum?: number | Tensor;
}

/** Of [batch, channels, ...]. In training the running statistics are variables, or null. */
export function batchNorm(
  x: Tensor,
  runningMean: Tensor | null,
  runningVar: Tensor | null,
  options: BatchNormOptions = {},
): Tensor {
  const op = "batchNorm";
  const { training = false, momentum = 0.1 } = checkOptions(op, options, [
    "weight",
    "bias",
    "training",
    "momentum",
    "epsilon",
  ]);
  const attrs = { epsilon: epsilonOf(op, options) };
  const running = present(runningMean, runningVar);
  if (running.length === 1 || (running.length === 0 && !training)) {
    throw invalidArgument(op, "needs a running mean and variance, or neither and { training: true }.");
  }
  if (!training) return call(ops.batchNormInference, [x, ...running, ...affineInputs(options)], attrs);

  if (!(momentum instanceof Tensor)) checkNumber(op, "momentum", momentum, 0, 1);
  const [y, ...statistics] = callForAll(ops.batchNorm, [x, ...affineInputs(options)], attrs);
  const { shape } = statistics[0].layout;
  const variables = running.map((each) => {
    if (each instanceof Variable && compatible(each.shape, shape)) return each;
    throw invalidArgument(op, `in training, the running statistics must be variables ${formatShape(shape)}.`);
  });
  for (const [at, each] of variables.entries())
    each.assignAdd(statistics[at].sub(each).mul(momentum).astype(each.dtype));
  return y;
}

export interface BatchNormLayerOptions extends NormLayerOptions {
  /** 0.1 by default. With null, the running statistics are the plain average of all batches. */
  readonly momentum?: number | null;
  /** With false, evaluation also uses the batch's statistics. True by default. */
  readonly trackRunningStats?: boolean;
}

abstract class BatchNorm extends AffineNorm {
  running_mean: Variable | undefined;
  running_var: Variable | undefined;
  num_batches_tracked: Variable | undefined;
  readonly momentum: number | null;
  readonly #name: string;
  readonly #ranks: readonly number[];

  protected constructor(
    name: string,
    ranks: readonly number[],
    channels: number,
    options: BatchNormLayerOptions,
  ) {
    super(
      [channels],
      checkOptions(name, options, ["epsilon", "momentum", "affine", "trackRunningStats", "dtype", "device"]),
    );
    const { momentum = 0.1, trackRunningStats = true, device } = options;
    this.momentum = momentum === null ? null : checkNumber(name, "momentum", momentum, 0, 1);
    this.#name = name;
    this.#ranks = ranks;
    if (!trackRunningStats) return;
    const state = { trainable: false };
    this.running_mean = variable(zeros([channels], placement(options)), state);
    this.running_var = variable(ones([channels], placement(options)), state);
    this.num_batches_tracked = variable(zeros([], { dtype: "int64", device }), state);
  }

  forward(x: Tensor): Tensor {
    if (!this.#ranks.includes(checkTensor(this.#name, x).rank)) {
      const got = formatShape(x.layout.shape);
      throw invalidArgument(this.#name, `needs a tensor of rank ${this.#ranks.join(" or ")}, got ${got}.`);
    }
    const batches = this.num_batches_tracked;
    const tracks = this.training && batches !== undefined;
    const y = batchNorm(x, this.running_mean ?? null, this.running_var ?? null, {
      ...this.normOptions(),
      training: this.training || batches === undefined,
      momentum: this.momentum ?? (tracks ? div(1, batches.add(1).astype("float64")) : 0),
    });
    if (tracks) batches.assignAdd(1);
    return y;
  }
}

/** Of [batch, channels] or [batch, channels, length]. */
export class BatchNorm1d extends BatchNorm {
  constructor(channels: number, options: BatchNormLayerOptions = {}) {
    super("BatchNorm1d", [2, 3], channels, options);
  }
}

/** Of [batch, channels, height, width]. */
export class BatchNorm2d extends BatchNorm {
  constructor(channels: number, options: BatchNormLayerOptions = {}) {
    super("BatchNorm2d", [4], channels, options);
  }
}
