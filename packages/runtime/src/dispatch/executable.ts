import { compile, encodeProgram, type Graph, type Program, writeScalar } from "@tenspool/compiler";
import type { Device } from "../device/device.ts";
import { costOf, makeRoom, recoverFrom } from "../device/reclaim.ts";
import { addon } from "../native/addon.ts";
import { type Layout, layoutOf } from "../tensor/layout.ts";
import type { Argument, Operand } from "../tensor/operand.ts";
import { handleOf, noHandle, Tensor } from "../tensor/tensor.ts";

let mailbox = new Int32Array(0);
let mailboxView = new DataView(mailbox.buffer);

function reserveMailbox(words: number): void {
  if (words <= mailbox.length) return;
  mailbox = new Int32Array(2 * words);
  mailboxView = new DataView(mailbox.buffer);
  addon.setMailbox(mailbox);
}

interface Result {
  readonly layout: Layout;
  readonly ofInput: boolean;
  readonly position: number;
  readonly offset: number;
  /** It can take over the handle of the buffer that it views. */
  readonly adopts: boolean;
}

/** A graph compiled for one device and one set of input layouts. */
export class Executable {
  readonly #device: Device;
  readonly #bindings: readonly number[];
  readonly #arguments: readonly number[];
  readonly #results: readonly Result[];
  /** Allocated buffers whose handles no result takes over. */
  readonly #unadopted: readonly number[];
  readonly #cost: number;
  readonly #reportsAtOnce: boolean;
  /** Views alone need no native program. */
  readonly #handle: number = noHandle;

  constructor(graph: Graph, layouts: readonly Layout[], device: Device) {
    const program: Program = compile(graph, layouts, device.backend);
    const allocated = program.slots.filter((slot) => slot.role === "output");
    const unadopted = new Set(allocated.keys());
    this.#device = device;
    this.#bindings = program.bindings;
    this.#arguments = program.arguments;
    this.#results = program.outputs.map((output) => ({
      layout: layoutOf(device, output),
      ofInput: output.base === "input",
      position: output.position,
      offset: output.offset,
      adopts: output.base === "allocated" && output.offset === 0 && unadopted.delete(output.position),
    }));
    this.#unadopted = [...unadopted];
    this.#cost = costOf(
      device,
      program.outputs.length,
      allocated.reduce((sum, slot) => sum + slot.bytes, 0),
    );
    this.#reportsAtOnce = device.isHost && program.faults.length > 0;

    if (program.steps.length === 0 && allocated.length === 0) return;
    const { words, texts } = encodeProgram(program);
    reserveMailbox(2 * (program.arguments.length + program.slots.length));
    this.#handle = addon.createProgram(device.id, new Float64Array(words), texts);
    addon.own(this.#handle, this);
  }

  run(inputs: readonly Operand[]): Tensor[] {
    makeRoom(this.#cost);
    if (this.#handle !== noHandle) {
      try {
        this.#launch(inputs);
      } catch (error) {
        recoverFrom(error, this.#device);
        this.#launch(inputs);
      }
    }

    const first = 2 * this.#arguments.length;
    const results = this.#results;
    const outputs: Tensor[] = new Array(results.length);
    for (let each = 0; each < results.length; each++) {
      const { layout, ofInput, position, offset, adopts } = results[each];
      const base = ofInput ? handleOf(inputs[position] as Tensor) : mailbox[first + position];
      outputs[each] = new Tensor(layout, adopts ? base : addon.view(base, offset));
    }
    for (const position of this.#unadopted) addon.release(mailbox[first + position]);
    if (this.#reportsAtOnce) addon.synchronize(this.#device.id);
    return outputs;
  }

  #launch(inputs: readonly Operand[]): void {
    let word = 0;
    for (const position of this.#arguments) {
      const { value, layout } = inputs[position] as Argument;
      writeScalar(mailboxView, 4 * word, value, layout.dtype);
      word += 2;
    }
    for (const position of this.#bindings) mailbox[word++] = handleOf(inputs[position] as Tensor);
    addon.run(this.#handle);
  }
}
