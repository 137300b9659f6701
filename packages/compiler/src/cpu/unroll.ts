// Unrolls small innermost loops, which a WebAssembly engine does little to. The iterations keep their order.
import {
  Affine,
  add,
  and,
  type Block,
  blocksOf,
  bool,
  type Expr,
  type For,
  i32,
  max,
  Rewriter,
  resultsOf,
  type Statement,
  select,
  someStatement,
  sub,
  wholeConstant,
} from "../ir/index.js";
import { allInBounds, boundsTestOf } from "./bounds.js";
import { estimate, knownLength, type Prices } from "./cost.js";
import { remainder } from "./loops.js";
import { count } from "./statements.js";

/** Vector code is interleaved already, and more of it would only run out of registers. Calls dwarf the loop. */
const tooLarge = 100;

/** Instructions written, rather than time taken. */
const size: Prices = {
  unknownTrips: 1,
  expr: (expr) => (expr.kind === "call" || expr.lanes > 1 ? tooLarge : expr.kind === "operation" ? 1 : 0),
  statement: (statement, blocks) =>
    blocks.reduce((sum, inside) => sum + inside, statement.kind === "read" || statement.kind === "assign" ? 0 : 1),
};

function copiesFor(loop: For): number {
  if (loop.step !== 1 || someStatement(loop.body, ({ kind }) => kind === "for" || kind === "loop")) return 1;
  const instructions = estimate(loop.body, [], size);
  const copies = instructions <= 24 ? 4 : instructions <= 48 ? 2 : 1;
  return (knownLength(loop.begin, loop.end) ?? copies) < copies ? 1 : copies;
}

/** Takes out the checks on consecutive indices, and says whether the first `length` iterations would pass them all. */
function hoistChecks(loop: For, length: Expr): { unchecked: Block; passes: Expr } {
  const defined = new Set(loop.body.flatMap(resultsOf));
  const affine = new Affine([loop.index], (each) => defined.has(each));
  const first = new Rewriter().bind(loop.index, loop.begin);
  let passes: Expr = bool(true);
  const unchecked = loop.body.filter((statement) => {
    const test = boundsTestOf(statement);
    const stride = test && affine.isInvariant(test.extent) ? affine.form(test.index)?.coefficients[0] : undefined;
    if (!test || !stride || wholeConstant(stride) !== 1) return true;
    passes = and(passes, allInBounds({ ...test, index: first.expr(test.index) }, sub(length, i32(1))));
    return false;
  });
  return { unchecked, passes };
}

/** Where a hoisted check would fail, the remainder loop runs everything, and meets the fault in its place. */
function unrolled(loop: For, copies: number): Statement {
  const { label, begin } = loop;
  const length = and(sub(max(loop.end, begin), begin), i32(-copies));
  const { unchecked, passes } = hoistChecks(loop, length);
  const middle = add(begin, select(passes, length, i32(0)));
  const body: Statement[] = [];
  count(loop.index.name, [begin, middle, copies], body, (index, out) => {
    for (let k = 0; k < copies; k++) {
      const copy = new Rewriter().bind(loop.index, add(index, i32(k))).block(unchecked);
      if (copy.at(-1)?.kind === "break") out.push({ kind: "scope", label: { name: "copy" }, body: copy });
      else out.push(...copy);
    }
  });
  if (knownLength(middle, loop.end) !== 0) body.push({ ...loop, label: { name: remainder }, begin: middle });
  // A `break` now leaves both loops.
  return { kind: "scope", label, body };
}

export function unroll(block: Block): Block {
  return block.map((statement): Statement => {
    if (blocksOf(statement).length === 0) return statement;
    if (statement.kind === "if") {
      return { ...statement, ifTrue: unroll(statement.ifTrue), ifFalse: unroll(statement.ifFalse) };
    }
    if (statement.kind === "for") {
      if (statement.label.name === remainder) return statement;
      const copies = copiesFor(statement);
      if (copies > 1) return unrolled(statement, copies);
    }
    return "body" in statement ? { ...statement, body: unroll(statement.body) } : statement;
  });
}
