import { TenspoolError } from "@tenspool/compiler";
import * as axes from "./ops/axes.ts";
import { imag, real } from "./ops/complex.ts";
import * as elementwise from "./ops/elementwise.ts";
import { format } from "./ops/format.ts";
import * as indexing from "./ops/indexing.ts";
import * as linearAlgebra from "./ops/linear-algebra.ts";
import * as manipulation from "./ops/manipulation.ts";
import * as matrices from "./ops/matrices.ts";
import * as reductions from "./ops/reductions.ts";
import * as repetition from "./ops/repetition.ts";
import * as selection from "./ops/selection.ts";
import * as sorting from "./ops/sorting.ts";
import * as splitting from "./ops/splitting.ts";
import * as statistics from "./ops/statistics.ts";
import * as tolerance from "./ops/tolerance.ts";
import { item, itemBigInt, ready, to, toArray, toTypedArray } from "./ops/transfer.ts";
import { Tensor } from "./tensor/tensor.ts";

const others = { real, imag, item, itemBigInt, ready, to, toArray, toTypedArray };

type MethodsOf<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (x: Tensor, ...rest: infer Rest) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

/** Every function whose first argument is a tensor is also a method. */
export interface TensorMethods
  extends MethodsOf<typeof axes>,
    MethodsOf<typeof elementwise>,
    MethodsOf<typeof indexing>,
    MethodsOf<typeof linearAlgebra>,
    MethodsOf<typeof manipulation>,
    MethodsOf<typeof matrices>,
    MethodsOf<typeof reductions>,
    MethodsOf<typeof repetition>,
    MethodsOf<typeof selection>,
    MethodsOf<typeof sorting>,
    MethodsOf<typeof splitting>,
    MethodsOf<typeof statistics>,
    MethodsOf<typeof tolerance>,
    MethodsOf<typeof others> {}

/** Left to JavaScript, `loss < best` would compare NaN, and be false without a word. */
function toPrimitive(x: Tensor, hint: string): string {
  if (hint !== "number") return format(x);
  throw new TenspoolError(
    "InvalidArgument",
    "A tensor is not a number. Use ops such as mul() and less(), or read it with item().",
  );
}

const methods = {
  ...axes,
  ...elementwise,
  ...indexing,
  ...linearAlgebra,
  ...manipulation,
  ...matrices,
  ...reductions,
  ...repetition,
  ...selection,
  ...sorting,
  ...splitting,
  ...statistics,
  ...tolerance,
  ...others,
  toJSON: toArray,
  toString: format,
  [Symbol.toPrimitive]: toPrimitive,
  [Symbol.for("nodejs.util.inspect.custom")]: format,
} as unknown as Record<string | symbol, (x: Tensor, ...rest: unknown[]) => unknown>;

for (const name of Reflect.ownKeys(methods)) {
  const implementation = methods[name];
  Object.defineProperty(Tensor.prototype, name, {
    configurable: true,
    writable: true,
    value(this: Tensor, ...rest: unknown[]): unknown {
      return implementation(this, ...rest);
    },
  });
}
