import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { environmentPrefix } from "../../../../scripts/environments.ts";
import type { Case } from "./cases.ts";
import { layouts } from "./layouts.ts";
import type { Row } from "./row.ts";

/** Starts the one Python process that answers for PyTorch and NumPy. */
export async function startReference() {
  const script = fileURLToPath(new URL("reference.py", import.meta.url));
  const python = execa(`${await environmentPrefix("oracles")}/bin/python`, ["-I", "-W", "ignore", script], {
    buffer: { stdout: false },
  });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  return {
    async answer(row: Row, cases: readonly Case[]) {
      const questions = cases.map((each) => ({
        ...each,
        expression: row[each.library],
        inputs: each.inputs.map((input) => {
          const { stored, numpy } = layouts[input.layout];
          return { ...input, stored: stored(input.shape), view: numpy };
        }),
      }));
      python.stdin.write(`${JSON.stringify(questions)}\n`);
      const { done, value } = await lines.next();
      if (done) await python;
      return JSON.parse(value);
    },
    async stop() {
      python.stdin.end();
      await python;
    },
  };
}
