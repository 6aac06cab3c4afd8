// Calls the addon's own functions, with handles that are live, stale or of the wrong kind.
import { backendFor, buildGraph, compile, encodeProgram, ops } from "@tenspool/compiler";
import type { Dice } from "../../runtime/test/graphs/dice.ts";
import { hostileValues } from "./hostile-values.ts";

function samplePrograms(traits) {
  const input = (role) => ({ role, dtype: "float32", shape: [4, 4], strides: [4, 1], aligned: true });
  const inputs = [input("variable"), input("tensor")];
  const bodies = [
    ([a, b]) => [ops.relu(ops.matmul([a, b]))],
    ([a, b]) => [ops.softmax([ops.cumsum([ops.add(a, b)], { axis: 0 })], { axis: 1 })],
    ([a, b]) => [ops.take([a, ops.argsort([b], { axis: 0 })], { axis: 0 })],
    ([a, b]) => [ops.write([a, b]) ?? b],
  ];
  return bodies.map((body) => encodeProgram(compile(buildGraph(inputs, body), inputs, backendFor(traits))));
}

/** A run trusts the compiler for its kernels and their alignment, so damaged programs and odd views never run. */
export function fuzzAddon(addon, dice: Dice, calls: number) {
  const hostile = hostileValues();
  const device = addon.openDevice("cpu", 0);
  const programs = samplePrograms(JSON.parse(addon.traits(device)));
  const mailbox = new Int32Array(32);
  const handle = () => dice.below(12);
  const anything = () => (dice.oneIn(2) ? handle() : dice.pick(hostile)());
  const load = ({ words, texts }) => addon.createProgram(device, Float64Array.from(words), texts);

  const names = Object.keys(addon).filter((name) => name !== "view");
  const actions = [
    () => addon[dice.pick(names)](...Array.from({ length: dice.below(4) }, anything)),
    () => addon[dice.pick(names)](handle(), anything()),
    () => addon.upload(device, new Float32Array(dice.pick([0, 15, 16, 16, 64]))),
    () => addon.makeVariable(handle(), dice.pick([0, 64, 64, 65, -1])),
    () => addon.view(handle(), dice.pick([0, 4, 64, 68, -4])),
    () => addon.release(addon.view(anything(), anything())),
    () => addon.release(handle()),
    () => addon.release(handle()),
    () => load(dice.pick(programs)),
    () => {
      const { words, texts } = dice.pick(programs);
      const damage = dice.pick([0, -1, 1, 3, 9, 2 ** 31, 2 ** 53, -(2 ** 53)]);
      const damaged = dice.oneIn(8)
        ? words.slice(0, dice.below(words.length))
        : words.with(dice.below(words.length), damage);
      addon.release(load({ words: damaged, texts }));
    },
    () => {
      const own = dice.oneIn(8) ? new Int32Array(2 ** 16) : mailbox;
      addon.setMailbox(own);
      own.set([handle(), handle()]);
      if (own !== mailbox) structuredClone(own.buffer, { transfer: [own.buffer] });
      addon.run(handle(), dice.below(3));
    },
    () => addon.run(handle(), dice.below(3)),
  ];

  let succeeded = 0;
  for (let call = 0; call < calls; call++) {
    try {
      dice
        .pick(actions)()
        ?.catch?.(() => {});
      succeeded++;
    } catch {
      // Any error will do: the process only has to live.
    }
  }
  return { succeeded };
}
