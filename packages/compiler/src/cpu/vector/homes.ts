// Finds the block to which each variable belongs. Lanes that are not running that block have no use for its value.
import { type Block, blocksOf, forEachStatement, type Variable } from "../../ir/index.js";

/**
 * For each variable that `body` assigns, the block whose every run assigns it afresh before any use and holds all its
 * uses. Where there is no such block it maps to undefined: the variable may carry a value in from outside.
 */
export function findHomes(body: Block): Map<Variable, Block | undefined> {
  const homes = new Map<Variable, Block | undefined>();
  const assigned = new Set<Variable>();
  const open = new Set<Block>();
  const visit = (block: Block): void => {
    open.add(block);
    for (const statement of block) {
      if (statement.kind === "read" || statement.kind === "assign") {
        const { variable } = statement;
        if (!homes.has(variable)) homes.set(variable, statement.kind === "assign" ? block : undefined);
        else if (!open.has(homes.get(variable) as Block)) homes.set(variable, undefined);
        if (statement.kind === "assign") assigned.add(variable);
      }
      for (const inner of blocksOf(statement)) visit(inner);
    }
    open.delete(block);
  };
  visit(body);
  for (const variable of homes.keys()) if (!assigned.has(variable)) homes.delete(variable);
  return homes;
}

/** The variables that a loop's body assigns, and whose values may outlive one trip. */
export function carriedBy(body: Block, homes: ReadonlyMap<Variable, Block | undefined>): Set<Variable> {
  const inside = new Set<Block | undefined>([body]);
  const carried = new Set<Variable>();
  forEachStatement(body, (statement) => {
    for (const block of blocksOf(statement)) inside.add(block);
    if (statement.kind === "assign" && !inside.has(homes.get(statement.variable))) carried.add(statement.variable);
  });
  return carried;
}
