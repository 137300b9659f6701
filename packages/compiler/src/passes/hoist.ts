// Moves loads that give the same element on every trip, and their checks, out of loops.
import { Affine } from "../ir/affine.js";
import { lt } from "../ir/build.js";
import type { Value } from "../ir/expr.js";
import type { Block, For, Loop, Statement } from "../ir/statement.js";
import { blocksOf, operandsOf, resultsOf } from "../ir/walk.js";
import { mapBlocks } from "./blocks.js";
import { tripCount } from "./constants.js";
import { effectsOf, regionOf } from "./effects.js";

/** Nothing moves above these: the first trip may end there, or a later load may be safe only because of them. */
const gates: readonly Statement["kind"][] = ["break", "check", "bound", "log", "loop"];

function isGate(statement: Statement): boolean {
  if (blocksOf(statement).length === 0) return gates.includes(statement.kind);
  const { kinds } = effectsOf(statement);
  return gates.some((kind) => kinds.has(kind));
}

function hoistFrom(loop: For | Loop): Block {
  const { assigned, written, kinds } = effectsOf(loop);
  if (kinds.has("target") || kinds.has("pattern") || (loop.kind === "for" && loop.inclusive)) return [loop];
  const varying = new Set<Value>(loop.kind === "for" ? [loop.index] : []);
  const affine = new Affine([], (value) => varying.has(value));
  const before: Statement[] = [];
  const body: Statement[] = [];
  let reached = true;

  const canMove = (statement: Statement): boolean => {
    if (statement.kind === "read") return !assigned.has(statement.variable);
    const fixed = statement.kind === "check" || (statement.kind === "load" && !written.has(regionOf(statement.buffer)));
    return reached && fixed && operandsOf(statement).every((operand) => affine.isInvariant(operand));
  };
  for (const statement of loop.body) {
    if (canMove(statement)) {
      before.push(statement);
      continue;
    }
    body.push(statement);
    for (const result of resultsOf(statement)) varying.add(result);
    reached &&= !isGate(statement);
  }

  if (before.length === 0) return [loop];
  const moved = [...before, { ...loop, body }];
  if (loop.kind === "loop" || before.every(({ kind }) => kind === "read")) return moved;
  if (tripCount(loop.begin, loop.end, loop.step)) return moved;
  const condition = loop.step > 0 ? lt(loop.begin, loop.end) : lt(loop.end, loop.begin);
  return [{ kind: "if", condition, ifTrue: moved, ifFalse: [] }];
}

export function hoistLoads(block: Block): Block {
  return block.flatMap((old) => {
    const statement = mapBlocks(old, hoistLoads);
    return statement.kind === "for" || statement.kind === "loop" ? hoistFrom(statement) : statement;
  });
}
