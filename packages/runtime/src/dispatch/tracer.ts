import {
  type Graph,
  GraphBuilder,
  invalidArgument,
  type Op,
  ops,
  type TensorSpec,
  type Value,
} from "@tenspool/compiler";
import { type Device, findDevice } from "../device/device.ts";
import { Layout } from "../tensor/layout.ts";
import { Argument, commonDevice, type Operand } from "../tensor/operand.ts";
import { handleOf, noHandle, Symbolic, Tensor } from "../tensor/tensor.ts";

/** Builds a graph of the ops that a function calls. */
export class Tracer {
  readonly builder = new GraphBuilder();
  /** Tensors and variables from outside. They are the graph's inputs after the declared ones. */
  readonly captured: Tensor[] = [];
  /** By what the trace has looked at: whether that is still as it was. */
  readonly guards: Map<object, () => boolean>;
  readonly #bindings = new Map<Tensor, { readonly input: Value; current: Value }>();
  readonly #parent: Tracer | undefined;
  #device: Device | undefined;

  /** A trace inside another may use that one's tensors, which it captures. */
  constructor(parent?: Tracer, device?: Device) {
    this.#parent = parent;
    this.#device = device;
    this.guards = parent?.guards ?? new Map();
  }

  /** The variables that it has written, with their last values. */
  get written(): Map<Tensor, Value> {
    const changed = [...this.#bindings].filter(([, { input, current }]) => current !== input);
    return new Map(changed.map(([variable, { current }]) => [variable, current]));
  }

  /** The declared inputs come first, whenever they were declared. */
  finish(outputs: readonly Value[]): Graph {
    const graph = this.builder.finish(outputs);
    const captured = [...this.#bindings.values()].map((binding) => binding.input);
    return {
      ...graph,
      inputs: [...new Set([...captured, ...graph.inputs])].slice(captured.length).concat(captured),
    };
  }

  get device(): Device {
    return this.#device ?? this.#parent?.device ?? findDevice(undefined);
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
      const value = outputs[resultCount + each];
      binding.current = this.#parent
        ? this.builder.add(ops.supersede.op, [binding.current, value], undefined)[0]
        : value;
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
    return layout instanceof Symbolic && layout.owner === this ? layout.value : this.#bind(operand).current;
  }

  #descendsFrom(owner: object): boolean {
    return this.#parent !== undefined && (this.#parent === owner || this.#parent.#descendsFrom(owner));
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
    const { layout } = tensor;
    if (!(layout instanceof Symbolic && this.#descendsFrom(layout.owner))) handleOf(tensor);
    this.#runOn("jit", layout.device as Device);
    // A variable gets a new layout when it moves to another device.
    if (layout instanceof Layout && layout.role === "variable")
      this.guards.set(tensor, () => tensor.layout === layout);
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
