import * as tp from "tenspool";
import { countOf } from "../device/samples.ts";
import { layouts } from "../oracle/layouts.ts";
import type { Dice } from "./dice.ts";
import { type Listing, makeInput } from "./listing.ts";

/** Products of two such numbers are exact in every float dtype, and so are long sums in float32. */
const largestOperand = 16;
/** On both sides of the vector widths, the CPU's blocks and resident rows, and the split of a reduction. */
const smallSizes = [1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 16, 17];
const largeSizes = [32, 33, 64, 65, 100, 257, 512, 1030, 2049, 4096, 4100, 8200, 33000, 140000];
const dtypes = [
  ...Array(8).fill("float32"),
  ...["float64", "float64", "int32", "int64", "int8", "int16", "float16", "bfloat16"],
];

export interface Value {
  readonly name: string;
  readonly shape: readonly number[];
  readonly dtype: string;
  /** It holds whole numbers, so every order of evaluation gives the very same ones. */
  readonly exact: boolean;
}

/** Writes a program line by line, running each on the CPU to learn its shape and the size of its values. */
export class Draft {
  dice: Dice;
  readonly mostElements: number;
  readonly values: Value[] = [];
  readonly variables: Value[] = [];
  readonly listing: Listing = { inputs: [], lines: [], outputs: [] };
  readonly #tape = new tp.GradientTape({ persistent: true });
  readonly #scope = { tp, tape: this.#tape, limit: tp.tensor(Infinity, { device: "cpu" }) };

  constructor(mostElements: number) {
    this.mostElements = mostElements;
  }

  /** A size by which `count` elements can be multiplied. */
  size(count = 1): number {
    const fitting = (sizes) => sizes.filter((size) => size * count <= this.mostElements);
    const large = this.dice.oneIn(2) ? fitting(largeSizes) : [];
    return (
      this.dice.pick(this.dice.oneIn(2) ? large.slice(-2) : large) ?? this.dice.pick(fitting(smallSizes)) ?? 1
    );
  }

  dtype(): string {
    return this.dice.pick(dtypes);
  }

  input(shape = this.#shape(), dtype = this.dtype(), isVariable = false): Value {
    const layout = this.dice.oneIn(2) ? "plain" : this.dice.pick(Object.keys(layouts));
    const name = `${isVariable ? "w" : "x"}${this.listing.inputs.length}`;
    const input = { name, shape, dtype, layout, isVariable };
    this.listing.inputs.push(input);
    this.#scope[name] = makeInput(input, "cpu", false);
    if (dtype.includes("float")) this.#tape.watch(this.#scope[name]);
    const value = { name, shape, dtype, exact: true };
    (isVariable ? this.variables : this.values).push(value);
    return value;
  }

  /** Mostly one of the latest, which makes chains. */
  find(accepts: (value: Value) => boolean = () => true): Value | undefined {
    const found = (this.dice.oneIn(6) ? this.variables : this.values).filter(
      (value) => value.exact && accepts(value),
    );
    return this.dice.pick(found.slice(-this.dice.pick([1, 1, 2, 4, 99])));
  }

  operand(leastRank = 0): Value {
    const accepts = ({ shape }) => shape.length >= leastRank;
    return this.find(accepts) ?? this.input(this.#shape(leastRank));
  }

  perform(statement: string): void {
    this.listing.lines.push(`${statement};`);
    this.#evaluate(statement);
  }

  /** A `rounds` expression may differ in its last bits, even if it happens to give whole numbers. */
  define(expression: string, rounds = false): Value {
    const name = `v${this.listing.lines.length}`;
    this.listing.lines.push(`const ${name} = ${expression};`);
    const tensor = this.#evaluate(expression);
    this.#scope[name] = tensor;
    let [largest, exact] = [0, !rounds];
    for (const element of tensor.toTypedArray()) {
      largest = Math.max(largest, Math.abs(Number(element)));
      exact &&= Number.isInteger(Number(element));
    }
    const value = { name, shape: tensor.shape, dtype: tensor.dtype, exact };
    if (!exact || this.dice.oneIn(8)) this.listing.outputs.push(value);
    if (exact && largest > largestOperand) return this.define(this.#reduced(value));
    if (tensor.size <= 2 * this.mostElements) this.values.push(value);
    return value;
  }

  finish(): Listing {
    this.#tape.dispose();
    const text = this.listing.lines.join(" ");
    const isUnused = ({ name }) => name[0] === "v" && text.split(new RegExp(`\\b${name}\\b`)).length === 2;
    return {
      ...this.listing,
      outputs: [...new Set([...this.listing.outputs, ...this.values.filter(isUnused)])],
    };
  }

  /** A remainder, since clamping would hide a wrong sum. */
  #reduced({ name, dtype }: Value): string {
    if (!dtype.includes("float")) return `${name}.remainder(13)`;
    if (dtype.endsWith("16")) return `${name}.maximum(-${largestOperand}).minimum(${largestOperand})`;
    return `${name}.sub(${name}.mul(0.0625).floor().mul(16))`;
  }

  #shape(leastRank = 0): number[] {
    const shape: number[] = [];
    const rank = Math.max(leastRank, this.dice.pick([0, 1, 1, 2, 2, 2, 2, 3, 3, 4]));
    while (shape.length < rank)
      shape.push(this.dice.oneIn(80) ? 0 : this.size(countOf(shape.filter(Boolean))));
    return this.dice.shuffled(shape);
  }

  #evaluate(expression: string) {
    const evaluate = new Function(...Object.keys(this.#scope), `return ${expression};`);
    try {
      return this.#tape.record(() => evaluate(...Object.values(this.#scope)));
    } catch (error) {
      throw new Error(
        `${error.message}\n${JSON.stringify(this.listing.inputs)}\n${this.listing.lines.join("\n")}`,
        { cause: error },
      );
    }
  }
}
