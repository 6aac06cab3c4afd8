import type { Value } from "../graph/graph.ts";
import { isComplex } from "../types/dtype.ts";
import { normalizeAxis } from "../types/shape.ts";
import { partwise } from "./complex.ts";
import { coordinates } from "./constants.ts";
import { composite, type Emitter, firstDType, firstShape } from "./define.ts";
import type { Elementwise } from "./elementwise/define.ts";
import { add, greaterEqual, mul, sub, where } from "./elementwise/index.ts";
import { gather } from "./indexing.ts";
import { widened } from "./reductions.ts";
import { slice } from "./slicing.ts";
import { broadcastTo, convert, moveAxis } from "./views.ts";

/** Combines each element with the one 1, 2, 4, ... places before it: the same kernel, log n times. */
function scanByDoubling(combine: Elementwise<2>, x: Value): Value {
  const axis = x.rank - 1;
  const position = broadcastTo([coordinates(x.shape, axis)], { shape: x.shape });
  let partial = x;
  for (let distance = 1; distance < x.shape[axis]; distance *= 2) {
    const earlier = gather([partial, sub(position, distance)], { axis });
    partial = where(greaterEqual(position, distance), combine(earlier, partial), partial);
  }
  return partial;
}

function reversed(x: Value): Value {
  return slice([x], { slices: [...new Array(x.rank - 1).fill(undefined), [undefined, undefined, -1]] });
}

/** Along the last axis. */
function rowScan(name: string, combine: Elementwise<2>, gradient?: (g: Value) => Value): Emitter<void> {
  return composite({
    name,
    dtypes: firstDType,
    shapes: firstShape,
    gradient: gradient && (({ cotangents: [g] }) => [gradient(g)]),
    batch: "same",
    decompose: ([x]) => [scanByDoubling(combine, x)],
    lower: (to, [x]) => [to.routine(name, x, x.dtype, combine.at(x.dtype))],
  });
}

const scanSum: Emitter<void> = rowScan("scanSum", add, (g) => reversed(scanSum([reversed(g)])));
const scanProduct = rowScan("scanProduct", mul);

function cumulative(
  name: string,
  scan: Emitter<void>,
  ofComplex: (z: Value) => Value,
): Emitter<{ axis: number }> {
  return composite({
    name,
    defaults: { axis: -1 },
    widens: true,
    dtypes: ([x]) => [widened(x.dtype)],
    shapes([shape], { axis }) {
      normalizeAxis(name, axis, shape.length);
      return [shape];
    },
    decompose([x], attrs, [{ dtype }]) {
      const axis = normalizeAxis(name, attrs.axis, x.rank);
      const rows = moveAxis(convert(x, dtype), axis, x.rank - 1);
      return [moveAxis(isComplex(dtype) ? ofComplex(rows) : scan([rows]), x.rank - 1, axis)];
    },
  });
}

export const cumsum = cumulative("cumsum", scanSum, (z) => partwise(() => scanSum)([z]));
export const cumprod = cumulative("cumprod", scanProduct, (z) => scanByDoubling(mul, z));
