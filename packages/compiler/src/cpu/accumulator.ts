// The running value of a reduction or scan, and the joins that update it.
import {
  type Expr,
  type Fold,
  forEachExpr,
  forEachExprIn,
  isFloat,
  type Op,
  Rewriter,
  type Statement,
  type Variable,
} from "../ir/index.js";
import { assign, read, variable } from "./statements.js";

export type Tuple = readonly Expr[];

/** Appends a copy of the fold's join. `left` holds the lower indices. */
export function join(fold: Fold, left: Tuple, right: Tuple, out: Statement[]): Tuple {
  const copy = new Rewriter();
  for (const [k, side] of fold.join.left.entries()) copy.bind(side, left[k]);
  for (const [k, side] of fold.join.right.entries()) copy.bind(side, right[k]);
  copy.block(fold.join.body, out);
  return copy.exprs(fold.join.result);
}

/** Joins neighbours until one is left. */
export function joinTree(fold: Fold, tuples: readonly Tuple[], out: Statement[]): Tuple {
  if (tuples.length === 1) return tuples[0];
  const half = tuples.length >> 1;
  return join(fold, joinTree(fold, tuples.slice(0, half), out), joinTree(fold, tuples.slice(half), out), out);
}

const exactOnFloats: ReadonlySet<Op> = new Set<Op>(["min", "max", "select", "abs", "neg"]);

/** Whether the join rounds, so that a long chain of joins loses accuracy. */
export function rounds(fold: Fold): boolean {
  let found = false;
  const inspect = (expr: Expr): void => {
    const computes = expr.kind === "call" || (expr.kind === "operation" && !exactOnFloats.has(expr.op));
    found ||= computes && isFloat(expr.type);
  };
  forEachExprIn(fold.join.body, inspect);
  forEachExpr(fold.join.result, inspect);
  return found;
}

export class Accumulator {
  readonly variables: readonly Variable[];
  readonly #fold: Fold;

  constructor(fold: Fold, name: string) {
    this.#fold = fold;
    this.variables = fold.identity.map(({ type }) => variable(type, name));
  }

  /** A new accumulator that holds `initial`. */
  static start(fold: Fold, name: string, out: Statement[], initial: Tuple = fold.identity): Accumulator {
    const accumulator = new Accumulator(fold, name);
    accumulator.set(initial, out);
    return accumulator;
  }

  get(out: Statement[]): Tuple {
    return this.variables.map((member) => read(member, out));
  }

  set(tuple: Tuple, out: Statement[]): void {
    for (const [k, member] of this.variables.entries()) assign(member, tuple[k], out);
  }

  /** Joins `tuple` on from the right, and gives the new value. */
  add(tuple: Tuple, out: Statement[]): Tuple {
    const joined = join(this.#fold, this.get(out), tuple, out);
    this.set(joined, out);
    return joined;
  }
}
