export { Linear, type LinearOptions, linear } from "./linear.ts";
export * from "./losses.ts";
export * from "./module.ts";
export * from "./sequential.ts";
