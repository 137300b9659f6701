// Moves each load down to its first use. Interleaved vectors otherwise load all their operands at once, which spills
// registers and meets memory out of order, and GCC keeps the order that it is given.
import { type Block, type Expr, forEachExpr, type Load, operandsOf, type Statement } from "@granum/compiler/ir";
import { mapBlocks, regionOf } from "@granum/compiler/passes";

/** It bounds the time that this pass takes. */
const mostWaiting = 128;

/** Whether the load may go after the statement. Nothing passes control flow. */
function mayPass(load: Load, statement: Statement): boolean {
  if (statement.kind === "store") return regionOf(statement.buffer) !== regionOf(load.buffer);
  if (statement.kind === "target") return statement.name === "prefetch";
  return statement.kind === "read" || statement.kind === "assign";
}

/** `seen` holds the nodes whose loads are all in place. */
export function sinkLoads(block: Block, seen = new Set<Expr>()): Block {
  const out: Statement[] = [];
  const waiting = new Map<Expr, Load>();

  function place(load: Load): void {
    waiting.delete(load.result);
    out.push(load);
  }
  function placeOperands(statement: Statement): void {
    const visit = (expr: Expr): void => {
      const load = waiting.get(expr);
      if (load) place(load);
    };
    forEachExpr(operandsOf(statement), visit, seen);
  }

  for (const statement of block) {
    placeOperands(statement);
    if (statement.kind === "load" && waiting.size < mostWaiting) {
      waiting.set(statement.result, statement);
      continue;
    }
    for (const load of waiting.values()) if (!mayPass(load, statement)) place(load);
    out.push(mapBlocks(statement, (inner) => sinkLoads(inner, seen)));
  }
  return [...out, ...waiting.values()];
}
