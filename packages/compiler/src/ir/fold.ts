import type { Expr, Op } from "./expr.js";
import type { Type } from "./types.js";

/** A simpler expression with the same value, if there is one. */
export function fold(_op: Op, _type: Type, _lanes: number, _args: readonly Expr[]): Expr | undefined {
  return undefined;
}
