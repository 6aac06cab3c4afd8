// Run this after changing the config's schema. A test fails while the published copy is out of date.
import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../packages/ci-scripts/src/config/schema.ts";

const file = new URL("../packages/ci-scripts/config.schema.json", import.meta.url);
writeFileSync(file, `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
