export * from "./adam.ts";
export type { ParameterGroup } from "./group.ts";
export * from "./optimizer.ts";
