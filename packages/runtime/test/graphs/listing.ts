import * as tp from "tenspool";
import { countOf, wholeNumbers } from "../device/samples.ts";
import { layouts } from "../oracle/layouts.ts";

export interface Input {
  readonly name: string;
  readonly shape: readonly number[];
  readonly dtype: string;
  readonly layout: string;
  readonly isVariable: boolean;
}

/** A program as JavaScript source, so that a failure prints something that can be pasted into a test. */
export interface Listing {
  readonly inputs: Input[];
  readonly lines: string[];
  readonly outputs: { readonly name: string; readonly exact: boolean }[];
}

/** The values are the same whether or not the tensor is left `asView`. */
export function makeInput(
  { name, shape, dtype, layout, isVariable }: Input,
  device: string,
  asView: boolean,
) {
  const stored = layouts[layout].stored(shape);
  const data = Int8Array.from(wholeNumbers(countOf(stored), Number(name.slice(1))), (value) => value % 4);
  const viewOn = (place) =>
    layouts[layout].view(tp.tensor(data, { shape: stored, dtype, device: place }), shape);
  if (asView && !isVariable) return viewOn(device);
  const plain = tp.tensor(viewOn("cpu").toTypedArray(), { shape, dtype, device });
  return isVariable ? tp.variable(plain) : plain;
}

/** A function of `limit`, which assertions compare with, and then the inputs. */
export function sourceOf({ inputs, lines, outputs }: Listing): string {
  const names = (values) => values.map(({ name }) => name).join(", ");
  return [
    `(limit, ${names(inputs)}) => {`,
    ...inputs.map(({ name, layout, dtype, shape }) => `  // ${name}: ${layout} ${dtype}[${shape}]`),
    "  const tape = new tp.GradientTape({ persistent: true });",
    `  tape.watch(${names(inputs.filter(({ dtype }) => dtype.includes("float")))});`,
    "  return tape.record(() => {",
    ...lines.map((line) => `    ${line}`),
    `    return [${names(outputs)}];`,
    "  });",
    "}",
  ].join("\n");
}
