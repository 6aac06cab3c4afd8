import { GraphBuilder, invalidArgument, type Op, ops, type TensorSpec, type Value } from "@tenspool/compiler";
import { type Device, findDevice } from "../device/device.ts";
import type { Layout } from "../tensor/layout.ts";
import { Argument, commonDevice, type Operand } from "../tensor/operand.ts";
import { handleOf, leakedError, noHandle, Symbolic, Tensor } from "../tensor/tensor.ts";

/** Builds a graph of the ops that a function calls. */
export class Tracer {
  readonly builder = new GraphBuilder();
  /** Tensors and variables from outside. They are the graph's inputs after the declared ones. */
  readonly captured: Tensor[] = [];
  /** By what the trace has looked at: whether that is still as it was. */
  readonly guards = new Map<object, () => boolean>();
  readonly #bindings = new Map<Tensor, { readonly input: Value; current: Value }>();
  #device: Device | undefined;

  get device(): Device {
    return this.#device ?? findDevice(undefined);
  }

  declare(spec: TensorSpec, device: Device): Tensor {
    this.#runOn("jit", device);
    return this.#wrap(this.builder.input(spec));
  }

  apply<Attrs>(op: Op<Attrs>, inputs: readonly Operand[], attrs: Attrs, device?: Device): Tensor[] {
    this.#runOn(op.name, commonDevice(op.name, inputs) ?? device ?? this.device);
    const outputs = this.builder.add(
      op,
      inputs.map((input) => this.valueOf(input)),
      attrs,
    );
    const updates = op.updates ?? [];
    const resultCount = outputs.length - updates.length;
    updates.forEach((position, each) => {
      const binding = this.#bind(inputs[position] as Tensor);
      binding.current = outputs[resultCount + each];
      this.builder.add(ops.write.op, [binding.input, binding.current], undefined);
    });
    return outputs.slice(0, resultCount).map((value) => this.#wrap(value));
  }

  /** For a variable, its value after the writes traced so far. */
  valueOf(operand: Operand): Value {
    if (operand instanceof Argument) {
      return this.builder.add(ops.constant.op, [], {
        value: operand.value,
        dtype: operand.layout.dtype,
        shape: [],
      })[0];
    }
    const { layout } = operand;
    if (!(layout instanceof Symbolic)) return this.#bind(operand).current;
    if (layout.owner !== this) throw leakedError();
    return layout.value;
  }

  /** The present value, under the same key. */
  snapshot(tensor: Tensor): Tensor {
    return this.#wrap(this.valueOf(tensor), tensor.key);
  }

  #wrap(value: Value, key?: number): Tensor {
    return new Tensor(new Symbolic(value, this.device, this), noHandle, key);
  }

  #bind(tensor: Tensor): { readonly input: Value; current: Value } {
    let binding = this.#bindings.get(tensor);
    if (binding !== undefined) return binding;
    const layout = tensor.layout as Layout;
    handleOf(tensor);
    this.#runOn("jit", layout.device as Device);
    // A variable gets a new layout when it moves to another device.
    if (layout.role === "variable") this.guards.set(tensor, () => tensor.layout === layout);
    const input = this.builder.input(layout);
    binding = { input, current: input };
    this.#bindings.set(tensor, binding);
    this.captured.push(tensor);
    return binding;
  }

  #runOn(op: string, device: Device): void {
    this.#device ??= device;
    if (this.#device === device) return;
    const got = `${this.#device.name} and ${device.name}`;
    throw invalidArgument(
      op,
      `a traced function runs on one device, got ${got}. Move tensors before the call.`,
    );
  }
}
