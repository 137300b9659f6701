// Runs several iterations of a range statement by statement, so that their loops become one and equal loads are made once.
import { Affine } from "../ir/affine.js";
import { type Expr, type Value, value } from "../ir/expr.js";
import { Rewriter } from "../ir/rewrite.js";
import type { Block, Pattern, Statement, Variable } from "../ir/statement.js";
import { blocksOf, operandsOf, someStatement } from "../ir/walk.js";
import { escapesOf, hasLoop } from "./blocks.js";

/** One iteration, with variables of its own. */
export class Iteration extends Rewriter {
  readonly #variables = new Map<Variable, Variable>();

  bindAll(values: readonly Value[], to: readonly Expr[]): this {
    for (const [k, bound] of values.entries()) this.bind(bound, to[k]);
    return this;
  }

  override variable(variable: Variable): Variable {
    if (!this.#variables.has(variable)) this.#variables.set(variable, { ...variable });
    return this.#variables.get(variable) as Variable;
  }
}

/** Whether all iterations take the same way to and round every loop. */
export function loopsAgree(block: Block, varying = new Affine([], () => true)): boolean {
  return block.every((s) => {
    if (!hasLoop([s])) return true;
    if ((s.kind !== "for" && s.kind !== "if") || escapesOf(blocksOf(s).flat()).size > 0) return false;
    const isFixed = operandsOf(s).every((operand) => varying.isInvariant(operand));
    return isFixed && blocksOf(s).every((inner) => loopsAgree(inner, varying));
  });
}

/** Whether a loop makes a load that stays the same along one of these dimensions. */
export function sharesLoads({ body, indices }: Pattern, dimensions: readonly number[]): boolean {
  const tests = dimensions.map((d) => new Affine([indices[d]]));
  const isShared = (index: Expr): boolean => tests.some((test) => test.isInvariant(index));
  return someStatement(body, (s) => s.kind === "for" && s.body.some((t) => t.kind === "load" && isShared(t.index)));
}

/**
 * Several iterations need a block whose loops agree, and that has no local arrays. `together` may write a statement
 * outside the loops for all of them at once.
 */
export function interleave(
  block: Block,
  iterations: readonly Iteration[],
  together?: (statement: Statement) => Block | undefined,
): Statement[] {
  const [first] = iterations;
  return block.flatMap((s): Block => {
    const joint = together?.(s);
    if (joint) return joint;
    if (iterations.length === 1) return first.block([s]);
    if (s.kind === "for") {
      const [begin, end] = first.exprs([s.begin, s.end]);
      const index = value("i32", s.index.name);
      for (const iteration of iterations) iteration.bind(s.index, index);
      return [{ ...s, label: { ...s.label }, index, begin, end, body: interleave(s.body, iterations) }];
    }
    if (s.kind === "if" && hasLoop([s])) {
      const [ifTrue, ifFalse] = blocksOf(s).map((arm) => interleave(arm, iterations));
      return [{ ...s, condition: first.expr(s.condition), ifTrue, ifFalse }];
    }
    if (s.kind !== "load") return iterations.flatMap((iteration) => iteration.block([s]));
    const loads = new Map<string, typeof s>();
    for (const iteration of iterations) {
      const index = iteration.expr(s.index);
      const load = loads.get(index.key) ?? { ...s, index, result: iteration.define(s.result) };
      loads.set(index.key, load);
      iteration.bind(s.result, load.result);
    }
    return [...loads.values()];
  });
}
