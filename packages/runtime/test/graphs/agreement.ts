import * as tp from "tenspool";
import { type Listing, makeInput, sourceOf } from "./listing.ts";

/** Values and variables after a call, or the error and the variables. */
function observe(listing: Listing, run, inputs, limit: tp.Tensor) {
  const read = (x, { name, exact = true }) => ({
    name,
    exact,
    spec: `${x.dtype}[${x.shape}]`,
    data: x.toTypedArray(),
  });
  let [outputs, error] = [[], "none"];
  try {
    outputs = run(limit, ...inputs).map((x, at) => read(x, listing.outputs[at]));
    tp.synchronize();
  } catch (thrown) {
    if (!thrown.message.includes("assert: line")) throw thrown;
    [outputs, error] = [[], thrown.message];
  }
  return { error, values: [...outputs, ...inputs.map((x, at) => read(x, listing.inputs[at]))] };
}

function difference(got, wanted, tolerance: number): string | undefined {
  if (got.error !== wanted.error) return `the error is "${got.error}", and should be "${wanted.error}"`;
  for (const [position, { name, exact, spec, data }] of wanted.values.entries()) {
    const actual = got.values[position];
    if (actual.spec !== spec) return `${name} is ${actual.spec}, and should be ${spec}`;
    const slack = exact
      ? 0
      : tolerance * data.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 1);
    const at = data.findIndex(
      (value, each) =>
        !Object.is(value, actual.data[each]) && !(Math.abs(Number(value - actual.data[each])) <= slack),
    );
    if (at >= 0) return `${name}, ${spec}, has ${actual.data[at]} at ${at}, and should have ${data[at]}`;
  }
  return undefined;
}

/** Throws unless each way to run the program on the default device agrees with plain, eager ops on the CPU. */
export function checkAgreement(listing: Listing, ways: Record<string, (f) => unknown>): void {
  const source = sourceOf(listing);
  const program = new Function("tp", `return ${source};`)(tp);
  const tolerance = source.includes("float16") ? 0.05 : 1e-4;
  // The second call finds the program compiled, and its assertions may fail.
  const calls = (run, device, asViews) => {
    const inputs = listing.inputs.map((input) => makeInput(input, device, asViews));
    const starts = inputs.map((x) => (x instanceof tp.Variable ? tp.variable(x) : undefined));
    return [Infinity, 3].map((limit) => {
      for (const [at, start] of starts.entries()) if (start !== undefined) inputs[at].assign(start);
      return observe(listing, run, inputs, tp.tensor(limit, { device }));
    });
  };
  const expected = calls(program, "cpu", false);
  for (const [way, prepare] of Object.entries(ways)) {
    let problem: string | undefined;
    try {
      problem = calls(prepare(program), tp.defaultDevice(), true)
        .map((got, call) => difference(got, expected[call], tolerance))
        .find(Boolean);
    } catch (error) {
      problem = error.stack;
    }
    if (problem !== undefined) throw new Error(`${way}: ${problem}\n${source}`);
  }
}
