import * as tp from "tenspool";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { casesOf } from "./cases.ts";
import { checkCase } from "./check-case.ts";
import { startReference } from "./reference.ts";
import { tables } from "./rows.ts";

const thin = tp.defaultDevice() !== "cpu:0" && process.env.TENSPOOL_TEST_EFFORT === undefined;
let reference: Awaited<ReturnType<typeof startReference>>;

beforeAll(async () => {
  reference = await startReference();
});
afterAll(() => reference?.stop());

describe.each(tables)("%s", (_, rows) => {
  test.each(rows.map((row) => [row.name, row]))("%s", async (_, row) => {
    const cases = casesOf(row, thin);
    expect(cases.length).toBeGreaterThan(0);
    const answers = await reference.answer(row, cases);
    const problems = cases.flatMap((each, at) => checkCase(row, each, answers[at]));
    if (problems.length > 0) expect.fail(problems.join("\n"));

    for (const dtype of row.refuses ?? []) {
      const inputs = row.shapes[0].map((shape, at) =>
        tp.zeros(shape, { dtype: row.inputs?.[at]?.dtype ?? dtype }),
      );
      expect(() => row.call(...inputs), dtype).toThrow(/^InvalidArgument: /);
    }
  });
});
