// How many vector registers a loop's body needs at once, if it is evaluated in the order in which it is written.
import { argsOf, type Expr, forEachExpr, forEachStatement, operandsOf, resultsOf } from "../../ir/index.js";
import type { Shapes, VectorLoop } from "./shapes.js";

export function mostLiveVectors({ body, tail }: VectorLoop, shapes: Shapes): number {
  const lives = new Map<Expr, { first: number; last: number }>();
  const seen = new Set<Expr>();
  let now = 0;
  function step(operands: readonly Expr[], results: readonly Expr[]): void {
    now++;
    for (const operand of operands) {
      const life = lives.get(operand);
      if (life) life.last = now;
    }
    for (const result of results) if (shapes.isVarying(result)) lives.set(result, { first: now, last: now });
  }
  function evaluate(roots: readonly Expr[], results: readonly Expr[]): void {
    forEachExpr(roots, (expr) => step(argsOf(expr), expr.kind === "value" ? [] : [expr]), seen);
    step(roots, results);
  }
  forEachStatement(body, (statement) => evaluate(operandsOf(statement), resultsOf(statement)));
  evaluate(tail, []);

  const changes = new Int32Array(now + 1);
  for (const { first, last } of lives.values()) {
    changes[first]++;
    changes[last]--;
  }
  let [live, most] = [0, 0];
  for (const change of changes) {
    live += change;
    most = Math.max(most, live);
  }
  return most;
}
