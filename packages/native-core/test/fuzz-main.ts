// Usage: node fuzz-main.js api|addon SEED CALLS, from inside the package that is to be tested.
import { createRequire } from "node:module";
import { Dice } from "../../runtime/test/graphs/dice.ts";
import { fuzzAddon } from "./fuzz-addon.ts";
import { fuzzApi } from "./fuzz-api.ts";

const [target, seed, calls] = process.argv.slice(2);
const dice = new Dice(Number(seed));
const result =
  target === "api"
    ? fuzzApi(await import("tenspool"), dice, Number(calls))
    : fuzzAddon(createRequire(import.meta.url)("./native/tenspool.node"), dice, Number(calls));
console.log(JSON.stringify(result));
