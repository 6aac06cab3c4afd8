export * from "./adam.ts";
export * from "./clipping.ts";
export type { ParameterGroup } from "./group.ts";
export * from "./optimizer.ts";
export * from "./plateau.ts";
export { type Schedule, Scheduler } from "./scheduler.ts";
export * from "./schedules.ts";
export * from "./sgd.ts";
