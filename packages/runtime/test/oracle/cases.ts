import { layouts } from "./layouts.ts";
import { complexes, type Row, reals, wideUnsigned } from "./row.ts";

export type Mode = "eager" | "jit" | "trace" | "vmap";

export interface Case {
  readonly label: string;
  readonly library: "torch" | "numpy";
  readonly inputs: readonly {
    readonly dtype: string;
    readonly shape: readonly number[];
    readonly layout: string;
    readonly range?: readonly number[];
    readonly specials?: Row["specials"];
  }[];
  readonly gradients: boolean;
  readonly modes: readonly Mode[];
}

const layoutNames = Object.keys(layouts);

function needsNumpy(dtypes): boolean {
  return [dtypes].flat().some((dtype) => wideUnsigned.includes(dtype));
}

/** With a `turn`, each input takes a different layout, starting that far down the list. */
function makeCase(row: Row, dtypes, shapes, modes: Mode[], { turn = 0, special = false } = {}): Case {
  const inputs = shapes.map((shape, at) => {
    const { dtype, range, specials } = row.inputs?.[at] ?? {};
    return {
      dtype: dtype ?? (Array.isArray(dtypes) ? dtypes[at] : dtypes),
      shape,
      layout: turn === 0 ? "plain" : layoutNames[(turn + at) % layoutNames.length],
      range,
      specials: special && dtype === undefined && specials !== false && (row.specials ?? "scattered"),
    };
  });
  const library = row.torch === undefined || needsNumpy(dtypes) ? "numpy" : "torch";
  const described = inputs.map(({ dtype, shape, layout }) => `${layout} ${dtype}[${shape}]`);
  return {
    label: `${described.join(", ")}${special ? " with special values" : ""}`,
    library,
    inputs,
    gradients: library === "torch" && row.gradients !== false && !special,
    modes: row.traces === false ? ["eager"] : modes,
  };
}

/** A `thin` selection is for a device that compiles each kernel; the other dtype varies from row to row. */
export function casesOf(row: Row, thin: boolean): Case[] {
  const dtypes = (row.dtypes ?? reals).filter((each) => row.numpy || !needsNumpy(each));
  if (dtypes.length === 0) return [];
  const [main, ...others] = dtypes;
  const [first] = row.shapes;
  // The libraries disagree with each other over complex infinities.
  const hasSpecials = (each) =>
    row.specials !== false && first.length > 0 && ![each].flat().some((dtype) => complexes.includes(dtype));

  if (thin) {
    const salt = [...row.name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
    const other = dtypes[salt % dtypes.length];
    return [
      makeCase(row, main, first, ["jit"], { turn: salt % layoutNames.length }),
      makeCase(row, other, first, ["jit"], { special: hasSpecials(other) }),
    ];
  }
  return [
    ...row.shapes.map((shapes) => makeCase(row, main, shapes, ["eager", "jit", "trace", "vmap"])),
    ...layoutNames
      .slice(1)
      .map((_, at) => makeCase(row, main, first, [at % 2 ? "jit" : "eager"], { turn: at + 1 })),
    ...others.map((each) => makeCase(row, each, first, ["eager"])),
    ...dtypes.filter(hasSpecials).map((each) => makeCase(row, each, first, ["eager"], { special: true })),
  ];
}
