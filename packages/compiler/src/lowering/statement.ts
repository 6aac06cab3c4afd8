import type { Action, Indirection, Product } from "../kernel/kernel.ts";
import type { View } from "./view.ts";

export type Operation =
  | Extract<Action, { kind: "apply" | "reduce" | "check" }>
  | { readonly kind: "copy" }
  | { readonly kind: "gather"; readonly table: View; readonly along: Indirection }
  | { readonly kind: "scatter"; readonly along: Indirection }
  | { readonly kind: "product"; readonly product: Product };

/**
 * One unfused loop: at each point of the target's shape, `target = operation(...reads)`. Every view has that
 * shape, so a reduction's target has stride 0 along the axes that it reduces.
 */
export interface Statement {
  readonly operation: Operation;
  readonly reads: readonly View[];
  readonly target: View;
}
