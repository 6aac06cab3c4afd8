import { expect, test } from "vitest";
import { condensePolicy } from "../../scripts/condense-policy.ts";
import { POLICY } from "../../src/policy/policy-table.ts";
import { oraclesPrefix } from "../auditing/programs.ts";

test("the table holds the figures of the pinned auditwheel", () => {
  expect(POLICY).toEqual(condensePolicy(`${oraclesPrefix}/lib/python3.12/site-packages/auditwheel/policy`));
});
