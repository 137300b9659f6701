// Kernels that ask for their thread's number. They run on at most `residentThreads` threads, each of which takes its
// iterations strictly one after another.
import { type Expr, forEachExprIn, type Pattern } from "../ir/index.js";

export const isThreadIndex = (expr: Expr): boolean =>
  expr.kind === "call" && (expr.callee === "threadIndex" || expr.callee === "teamThreadIndex");

export function usesThreadIndex(pattern: Pattern): boolean {
  let found = false;
  forEachExprIn([pattern], (expr) => {
    found ||= isThreadIndex(expr);
  });
  return found;
}
