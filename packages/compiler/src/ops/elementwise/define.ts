import { invalidArgument } from "../../errors.ts";
import type { Value } from "../../graph/graph.ts";
import type { Op } from "../../graph/op.ts";
import { type DType, dtypeNames, isFloat } from "../../types/dtype.ts";
import type { Scalar } from "../../types/scalar.ts";
import { broadcastShapes, promoteSpecs, sameNumbers, type TensorSpec } from "../../types/shape.ts";
import { asValues } from "../constants.ts";
import { primitive } from "../define.ts";
import { type Formulas, formulaFor, type ScalarFunction, scalarFunction } from "../formula.ts";

interface Definition {
  readonly formulas: Formulas;
  /** The result is a bool. */
  readonly predicate?: true;
  /** Integers and bools are first made float32. */
  readonly floats?: true;
  /** The first operand is a bool that takes no part in promotion. */
  readonly selects?: true;
  /** Gets the cotangent, the result and the operands. */
  readonly gradient: ((g: Value, y: Value, ...operands: Value[]) => readonly (Value | null)[]) | "blocked";
  /** An operand that the result is certain to equal, bit for bit. */
  readonly equals?: (...operands: Value[]) => Value | false;
}

type Operands<Arity> = Arity extends 1
  ? [Value | Scalar]
  : Arity extends 2
    ? [Value | Scalar, Value | Scalar]
    : [Value, Value | Scalar, Value | Scalar];

export interface Elementwise<Arity extends 1 | 2 | 3 = 1 | 2 | 3> {
  (...operands: Operands<Arity>): Value;
  readonly op: Op<void>;
  readonly arity: Arity;
  /** The dtype in which it works on such operands, and that scalars beside them take. */
  workingDType(operands: readonly TensorSpec[]): DType;
  at(dtype: DType): ScalarFunction;
}

const functions: ScalarFunction[] = [];

/** Every formula at every dtype that it serves: what a device without a compiler must hold ready-made. */
export const elementwiseFunctions: readonly ScalarFunction[] = functions;

export function elementwise<Arity extends 1 | 2 | 3>(
  name: string,
  arity: Arity,
  { formulas, predicate, floats, selects, gradient, equals }: Definition,
): Elementwise<Arity> {
  const byDType = new Map<DType, ScalarFunction>();
  for (const dtype of dtypeNames) {
    const formula = formulaFor(formulas, dtype);
    if (formula === undefined) continue;
    const operands = Array.from({ length: arity }, (_, position) =>
      selects && position === 0 ? "bool" : dtype,
    );
    byDType.set(dtype, scalarFunction(name, operands, predicate ? "bool" : dtype, formula));
  }
  functions.push(...byDType.values());

  const at = (dtype: DType): ScalarFunction => {
    const found = byDType.get(dtype);
    if (found === undefined)
      throw invalidArgument(name, `${dtype} is not supported. Convert it with astype().`);
    return found;
  };
  const workingDType = (operands: readonly TensorSpec[]): DType => {
    const dtype = promoteSpecs(name, operands);
    return floats && !isFloat(dtype) ? "float32" : dtype;
  };
  const functionFor = (operands: readonly TensorSpec[]): ScalarFunction => {
    if (selects && operands[0].dtype !== "bool") {
      throw invalidArgument(name, `the condition must be bool, got ${operands[0].dtype}.`);
    }
    return at(workingDType(selects ? operands.slice(1) : operands));
  };

  const emitter = primitive({
    name,
    dtypes: (inputs) => [functionFor(inputs).result],
    shapes: (shapes) => [broadcastShapes(name, shapes)],
    gradient:
      gradient === "blocked"
        ? gradient
        : ({ cotangents: [g], outputs: [y], inputs }) => gradient(g, y, ...inputs),
    simplify(inputs) {
      const same = equals?.(...inputs);
      if (!same || same.dtype !== functionFor(inputs.map((input) => input.spec)).result) return undefined;
      return inputs.every((input) => input.rank === 0 || sameNumbers(input.shape, same.shape))
        ? same
        : undefined;
    },
    lower: (to, views, _, [{ shape }]) => [to.apply(functionFor(views), views, shape)],
  });
  const call = (...operands: (Value | Scalar)[]): Value =>
    emitter(
      selects ? [operands[0] as Value, ...asValues(name, operands.slice(1))] : asValues(name, operands),
    );
  return Object.assign(call, { op: emitter.op, arity, workingDType, at });
}
