export { CheckError, ExitCode, InputError, TenspoolCiError } from "./errors.ts";
export { type CudaToolkit, cudaToolkit } from "./targets/cuda-releases.ts";
export type { Dialect } from "./targets/dialect.ts";
export { compilerFlags, formatTargets } from "./targets/format-targets.ts";
export { detectLocalCards, queryNvcc } from "./targets/local-tools.ts";
export {
  type ParseTargetsOptions,
  parseTargets,
  type TargetFault,
  type TargetList,
  TargetListError,
} from "./targets/parse-targets.ts";
export {
  type ResolvedTargets,
  type ResolveTargetsOptions,
  resolveTargets,
} from "./targets/resolve-targets.ts";
export type { TargetSet } from "./targets/target-set.ts";
