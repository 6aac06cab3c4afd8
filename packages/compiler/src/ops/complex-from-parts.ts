import { invalidArgument } from "../errors.ts";
import { complexOf, isFloat, partOf } from "../types/dtype.ts";
import { broadcastShapes, promoteSpecs } from "../types/shape.ts";
import { interleave } from "./complex.ts";
import { composite } from "./define.ts";
import { broadcastTo, convert } from "./views.ts";

export const complex = composite({
  name: "complex",
  arity: 2,
  dtypes(inputs) {
    const dtype = promoteSpecs("complex", inputs);
    if (!isFloat(dtype)) throw invalidArgument("complex", `the parts must be real floats, got ${dtype}.`);
    return [complexOf(dtype)];
  },
  shapes: (shapes) => [broadcastShapes("complex", shapes)],
  decompose: (parts, _, [{ dtype, shape }]) => [
    interleave(parts.map((part) => broadcastTo([convert(part, partOf(dtype))], { shape }))),
  ],
});
