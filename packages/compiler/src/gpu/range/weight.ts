// Whether code is light enough that one thread should run several copies of it.
import {
  type Block,
  type Expr,
  forEachExpr,
  forEachExprIn,
  forEachStatement,
  isWide,
  transcendentals,
} from "../../ir/index.js";
import type { GpuTarget } from "../program.js";
import { isThreadIndex } from "../thread-index.js";

/** Beyond this many statements and operations, a kernel waits for arithmetic rather than for memory. */
const heaviestLight = 160;

export function isLight(block: Block, tail: readonly Expr[], target: GpuTarget): boolean {
  let weight = 0;
  forEachStatement(block, (statement) => {
    const isHeavy = statement.kind === "loop" || statement.kind === "for" || statement.kind === "allocate";
    weight += isHeavy ? heaviestLight : 1;
  });
  const weigh = (expr: Expr): void => {
    if (isWide(expr.type) && !target.nativeWide) weight += heaviestLight;
    else if (isThreadIndex(expr)) weight += heaviestLight;
    else if (expr.kind === "call") weight += 40;
    else if (expr.kind === "operation") weight += isCostly.has(expr.op) ? 40 : 1;
  };
  const seen = new Set<Expr>();
  forEachExprIn(block, weigh, seen);
  forEachExpr(tail, weigh, seen);
  return weight < heaviestLight;
}

const isCostly: ReadonlySet<string> = new Set(transcendentals);
