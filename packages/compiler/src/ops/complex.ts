import type { Value } from "../graph/graph.ts";
import { partView, temporaryView } from "../lowering/view.ts";
import { complexOf, isComplex, partOf } from "../types/dtype.ts";
import { filled } from "./constants.ts";
import { type Emitter, firstShape, primitive } from "./define.ts";

// Devices know no complex numbers. Every other op on them is rewritten in terms of these three, which then
// cancel out except where a value enters or leaves the program.

export interface Parts {
  readonly re: Value;
  readonly im: Value;
}

function part(name: string, position: 0 | 1, gradient: (g: Value) => Value): Emitter<void> {
  return primitive({
    name,
    dtypes: ([z]) => [partOf(z.dtype)],
    shapes: firstShape,
    gradient: ({ inputs: [z], cotangents: [g] }) => [
      isComplex(z.dtype) || position === 0 ? gradient(g) : null,
    ],
    batch: "same",
    simplify([z]) {
      if (!isComplex(z.dtype)) return position === 0 ? z : filled(0, z.dtype, z.shape);
      return z.node?.op === interleave.op ? z.node.inputs[position] : undefined;
    },
    lower: (_, [z]) => [partView(z, position)],
  });
}

export const real = part("real", 0, (g) => g);
export const imag = part("imag", 1, (g) => interleave([filled(0, g.dtype, g.shape), g]));

/** The parts are floats of one shape and dtype. */
export const interleave: Emitter<void> = primitive({
  name: "interleave",
  arity: 2,
  dtypes: ([re]) => [complexOf(re.dtype)],
  shapes: firstShape,
  gradient: ({ cotangents }) => [real(cotangents), imag(cotangents)],
  batch: "same",
  simplify([re, im]) {
    const z = re.node?.inputs[0];
    return re.node?.op === real.op && im.node?.op === imag.op && im.node.inputs[0] === z ? z : undefined;
  },
  lower(to, parts, _, [{ dtype, shape }]) {
    const pairs = temporaryView(partOf(dtype), [...shape, 2]);
    for (const position of [0, 1] as const) {
      to.store(partView(pairs, position), parts[position]);
    }
    return [pairs];
  },
});

export function partsOf(z: Value): Parts {
  return { re: real([z]), im: imag([z]) };
}

export function fromParts({ re, im }: Parts): Value {
  return interleave([re, im]);
}

/** For an op that is linear in its first input. */
export function partwise<Attrs>(
  emitter: () => Emitter<Attrs>,
): (inputs: readonly Value[], attrs: Attrs) => Value {
  return ([z, ...rest], attrs) =>
    interleave([real, imag].map((take) => emitter()([take([z]), ...rest], attrs)));
}
