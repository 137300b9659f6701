// Turns each local buffer whose indices are all constant into one variable for each element in use.
import { wholeConstant } from "../ir/affine.js";
import { literal } from "../ir/build.js";
import type { Buffer, OwnBuffer } from "../ir/kernel.js";
import type { Block, Load, Statement, Store, Variable } from "../ir/statement.js";
import { loadedType } from "../ir/types.js";
import { blocksOf } from "../ir/walk.js";
import { mapBlocks } from "./blocks.js";

type Elements = Map<number, Variable>;

function isPlain(access: Load | Store): boolean {
  const element = access.kind === "load" ? access.result : access.value;
  return wholeConstant(access.index) !== undefined && element.lanes === 1 && element.type === access.buffer.scalar;
}

function findPromotable(root: Block): Map<Buffer, Elements> {
  const promotable = new Map<Buffer, Elements>();
  const homes = new Map<Buffer, Block>();
  const refused = new Set<Buffer>();

  /** `home` is the body of the innermost pattern: a variable assigned there is private to it. */
  function visit(statement: Statement, home: Block): void {
    for (const block of blocksOf(statement)) {
      for (const inner of block) visit(inner, statement.kind === "pattern" ? block : home);
    }
    if (!("buffer" in statement) || statement.buffer?.kind !== "local") return;
    const buffer: OwnBuffer = statement.buffer;
    const elements = promotable.get(buffer);
    if (statement.kind === "allocate") {
      homes.set(buffer, home);
      promotable.set(buffer, elements ?? new Map());
      return;
    }
    const reaches = statement.kind === "load" || (statement.kind === "store" && homes.get(buffer) === home);
    if (!elements || !reaches || !isPlain(statement)) {
      refused.add(buffer);
      return;
    }
    const at = wholeConstant(statement.index) as number;
    if (!elements.has(at)) elements.set(at, { type: loadedType(buffer.scalar), lanes: 1, name: `${buffer.name}${at}` });
  }

  for (const statement of root) visit(statement, root);
  for (const buffer of refused) promotable.delete(buffer);
  return promotable;
}

export function promoteBuffers(root: Block): Block {
  const promotable = findPromotable(root);

  function replace(statement: Statement): Statement | Statement[] {
    const elements = "buffer" in statement && statement.buffer && promotable.get(statement.buffer);
    if (!elements) return mapBlocks(statement, (block) => block.flatMap(replace));
    if (statement.kind !== "load" && statement.kind !== "store") {
      return [...elements.values()].map((variable) => ({ kind: "assign", variable, value: literal(variable.type, 0) }));
    }
    const variable = elements.get(wholeConstant(statement.index) as number) as Variable;
    return statement.kind === "load"
      ? { kind: "read", variable, result: statement.result }
      : { kind: "assign", variable, value: statement.value };
  }

  return promotable.size > 0 ? root.flatMap(replace) : root;
}
