// Decides which ifs are cheap enough, and free enough of effects, to become selects.
import { argsOf, type Expr, type Op, transcendentals } from "../ir/expr.js";
import type { Block, Variable } from "../ir/statement.js";

/** The most work that is done in vain, in units of one addition. */
const budget = 24;
const slow: ReadonlySet<Op> = new Set<Op>(["div", "sqrt"]);
const verySlow: ReadonlySet<Op> = new Set<Op>(["rem", ...transcendentals]);

function costOf(expr: Expr): number {
  if (expr.kind === "call") return typeof expr.callee === "string" ? 1 : Infinity;
  if (expr.kind !== "operation") return 0;
  if (verySlow.has(expr.op)) return Infinity;
  return slow.has(expr.op) ? budget / 2 : 1;
}

/** The last value that a branch gives each variable, if it does nothing but read and assign scalars. */
export function assignmentsOf(branch: Block): Map<Variable, Expr> | undefined {
  const values = new Map<Variable, Expr>();
  for (const statement of branch) {
    if (statement.kind !== "read" && statement.kind !== "assign") return undefined;
    if (statement.variable.lanes > 1) return undefined;
    if (statement.kind === "assign") values.set(statement.variable, statement.value);
    else if (values.has(statement.variable)) return undefined;
  }
  return values;
}

/** Whether `values` are cheap to compute on both paths. Nodes made before the serial `since` are needed anyway. */
export function isCheap(values: readonly Expr[], since: number): boolean {
  const seen = new Set<Expr>();
  const pending = [...values];
  let cost = values.length / 2;
  for (let expr = pending.pop(); expr && cost <= budget; expr = pending.pop()) {
    if (seen.has(expr) || !(Number(expr.key) > since)) continue;
    seen.add(expr);
    cost += costOf(expr);
    pending.push(...argsOf(expr));
  }
  return cost <= budget;
}
