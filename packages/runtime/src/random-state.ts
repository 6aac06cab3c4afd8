import { TenspoolError } from "@tenspool/compiler";
import type { Device } from "./device/device.ts";
import { context, untracked } from "./dispatch/context.ts";
import { tensor } from "./ops/creation.ts";
import type { Tensor } from "./tensor/tensor.ts";
import { type Variable, variable } from "./variable.ts";

const states = new Map<Device, Variable>();
// V8 seeds Math.random from the system, and loading node:crypto would slow every start.
let seed = BigInt(Math.floor(Math.random() * 2 ** 52));

function startingState(device: Device): Tensor {
  return tensor(BigUint64Array.of(seed, 0n), { device: device.name });
}

/** A variable, so that a compiled function draws new numbers at each call: [seed, draws so far]. */
export function randomState(device: Device): Variable {
  let state = states.get(device);
  if (state === undefined) {
    state = untracked(() => variable(startingState(device), { trainable: false }));
    states.set(device, state);
  }
  return state;
}

export function reseed(value: bigint): void {
  if (context.tracer !== undefined) {
    throw new TenspoolError(
      "FailedPrecondition",
      "random.seed: seed before calling a traced function, not inside it.",
    );
  }
  seed = value;
  for (const [device, state] of states) state.assign(startingState(device));
}
