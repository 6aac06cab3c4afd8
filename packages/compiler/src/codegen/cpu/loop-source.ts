import { allConversions } from "../../kernel/conversion.ts";
import { defineInCxx, type ScalarFunction } from "../../kernel/formula.ts";
import { elementwiseFunctions } from "../../ops/elementwise/define.ts";
import { sortKeyFunctions } from "../../ops/sorting.ts";
import "../../ops/index.ts";
import { combiningOps } from "../../ops/reductions.ts";
import { dtypeNames, dtypes, isComplex, isHalf } from "../../types/dtype.ts";
import { opcodes } from "./opcodes.ts";

function runsOnLanes({ operands, result }: ScalarFunction): boolean {
  return dtypes[result].kind === "float" && operands.every((dtype) => dtype === result);
}

function functor(formula: ScalarFunction): string {
  const types = formula.operands.map((_, position) => `Operand${position}`);
  const parameters = types.map((type) => `class ${type}`).join(", ");
  return `struct ${formula.name} { template <${parameters}> static HWY_INLINE auto Apply${defineInCxx(formula, types)} };`;
}

function loopEntry(formula: ScalarFunction): string {
  const types = [formula.result, ...formula.operands].map((dtype) => dtypes[dtype].cType).join(", ");
  return `{"${formula.name}", ${runsOnLanes(formula) ? "LaneLoop" : "PlainLoop"}<${formula.name}, ${types}>},`;
}

/** C++ for the CPU device: every formula's loop, and every reduction's. It is compiled once per SIMD target. */
export function cpuLoopSource(): string {
  const formulas = [...elementwiseFunctions, ...allConversions(), ...sortKeyFunctions];
  const computed = dtypeNames.filter((dtype) => !isHalf(dtype) && !isComplex(dtype));
  const folds = combiningOps.flatMap((op) => computed.map((dtype) => op.at(dtype)));
  const foldEntry = ({ name, result }: ScalarFunction): string => {
    const accumulator = name === "add_float32" ? "double" : dtypes[result].cType;
    return `{"${name}", FoldOf<${name}, ${dtypes[result].cType}, ${accumulator}>()},`;
  };
  return [
    ...formulas.map(functor),
    `constexpr NamedLoop kLoops[] = {\n${formulas.map(loopEntry).join("\n")}\n};`,
    `constexpr NamedFold kFolds[] = {\n${folds.map(foldEntry).join("\n")}\n};\n`,
  ].join("\n");
}

export function cpuOpcodeSource(): string {
  return `${opcodes.map((name) => `k${name[0].toUpperCase()}${name.slice(1)},`).join("\n")}\n`;
}
