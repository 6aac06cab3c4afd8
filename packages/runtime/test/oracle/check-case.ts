import * as tp from "tenspool";
import type { Case, Mode } from "./cases.ts";
import { layouts } from "./layouts.ts";
import type { Row } from "./row.ts";
import { difference, toTensor } from "./values.ts";

/** The outputs, and the gradient of each input that has one in the reference. */
function withGradients(call, inputs, cotangents, wanted) {
  const tape = new tp.GradientTape();
  const sources = inputs.filter((_, at) => wanted[at]);
  tape.watch(...sources);
  const outputs = [tape.record(() => call(...inputs))].flat();
  const targets = outputs.filter((_, at) => cotangents[at]);
  const gradients = tape.gradient(targets, sources, { outputGradients: cotangents.filter(Boolean) });
  return { outputs, gradients: gradients.map((gradient, at) => gradient ?? tp.zerosLike(sources[at])) };
}

function runTraced(row: Row, inputs, cotangents, wanted) {
  const sizeFor = row.traces === "known sizes" ? (size) => size : () => null;
  const traced = tp.trace(
    row.call,
    inputs.map(({ dtype, shape }) => ({ dtype, shape: shape.map(sizeFor) })),
  );
  const outputs = [traced(...inputs)].flat();
  for (const [at, { dtype, shape }] of traced.outputs.entries()) {
    const actual = outputs[at];
    const fits =
      shape?.length === actual.rank && shape.every((size, axis) => [null, actual.shape[axis]].includes(size));
    if (dtype !== actual.dtype || !fits) throw new Error(`trace inferred ${dtype}${JSON.stringify(shape)}`);
  }
  return { outputs, gradients: withGradients(traced, inputs, cotangents, wanted).gradients };
}

/** The inputs are the second example of a batch of two. Of three or more, the last is shared instead. */
function inBatch(call, inputs: tp.Tensor[]) {
  if (inputs.length === 0) return call();
  const inAxes = inputs.map((_, at) => (at > 1 && at === inputs.length - 1 ? null : 0));
  const batches = inputs.map((x, at) => {
    const other = layouts.reversed.view(x).stopGradient();
    return inAxes[at] === null ? x : tp.concat([other, x].map((example) => example.reshape([1, ...x.shape])));
  });
  return [tp.vmap(call, { inAxes })(...batches)].flat().map((batch) => batch.slice(1));
}

const runners: Record<Mode, typeof runTraced> = {
  eager: (row, ...rest) => withGradients(row.call, ...rest),
  jit: (row, ...rest) => tp.jit(withGradients)(row.call, ...rest),
  trace: runTraced,
  vmap: (row, ...rest) => withGradients((...inputs) => inBatch(row.call, inputs), ...rest),
};

/** Everything in which Tenspool departs from the reference's answer. */
export function checkCase(row: Row, { label, inputs: specs, modes }: Case, answer): string[] {
  if (answer.error !== undefined) return [`${label}: the reference failed:\n${answer.error}`];
  const inputs = specs.map(({ layout, shape }, at) =>
    layouts[layout].view(toTensor(answer.stored[at]), shape),
  );
  const cotangents = (answer.cotangents ?? []).map((each) => each && toTensor(each));
  const expectedGradients = (answer.gradients ?? []).filter(Boolean);
  const wanted = (answer.gradients ?? []).map(Boolean);
  const cancels = !specs.some(({ specials }) => specials === "crossed");
  // A gradient is no finer than the results and cotangents that it comes from.
  const coarsest = answer.outputs.map(({ dtype }) => dtype);

  const problemsIn = (mode: Mode) => {
    try {
      const { outputs, gradients } = runners[mode](row, inputs, cotangents, wanted);
      if (outputs.length !== answer.outputs.length)
        return [`there are ${outputs.length} outputs, and should be ${answer.outputs.length}`];
      return [
        ...outputs.map((x, at) => [
          `output ${at}`,
          difference(x, answer.outputs[at], { exact: row.exact, cancels }),
        ]),
        ...gradients.map((x, at) => [`gradient ${at}`, difference(x, expectedGradients[at], { coarsest })]),
      ].flatMap(([what, problem]) => (problem === undefined ? [] : [`${what} ${problem}`]));
    } catch (error) {
      return [error instanceof tp.TenspoolError ? error.message : error.stack];
    }
  };
  return modes.flatMap((mode) => problemsIn(mode).map((problem) => `${label}, ${mode}: ${problem}`));
}
