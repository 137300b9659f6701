// Turns the iterations of one pattern over a box into loops, with the innermost vectorised where that pays.
import {
  add,
  and,
  type Expr,
  type Fold,
  i32,
  lt,
  type Pattern,
  Rewriter,
  type Statement,
  splat,
  sub,
  type Value,
} from "../ir/index.js";
import { placeOf } from "../source.js";
import { Accumulator, join, joinTree, rounds, type Tuple } from "./accumulator.js";
import { knownLength } from "./cost.js";
import { assign, blockOf, count, lane, read, upTo, variable, when } from "./statements.js";
import type { LoopSearch } from "./vector/inner-loops.js";
import { planVectors, type VectorPlan } from "./vector/plan.js";
import { widen } from "./vector/widen.js";

export interface Lowering extends LoopSearch {
  /** Made on demand, since finding a line in the user's file is slow. */
  readonly notes: (() => string)[];
}

export interface Box {
  readonly begin: readonly Expr[];
  /** Never below `begin`. */
  readonly end: readonly Expr[];
}

/** The name of a loop that takes the few iterations left over, and so is not worth unrolling. */
export const remainder = "remainder";

function describe({ level, span }: Pattern): string {
  if (level === "range" || level === "league") return `the ${level}`;
  const place = span && placeOf(span);
  return `${level === "ranks" ? "the loop over threads" : "the inner loop"}${place ? ` at ${place}` : ""}`;
}

/** The loops of a pattern that holds no other patterns. */
export class LoopNest {
  readonly #index: Value;
  readonly #plan: VectorPlan | undefined;
  /** Present where each lane folds on its own. Otherwise the lanes' values are joined in order. */
  readonly #perLane: Accumulator | undefined;

  /** `innerVectors` says that the body held patterns, which get the lanes instead. */
  constructor(
    private readonly pattern: Pattern,
    private readonly order: readonly number[],
    { target, notes }: Lowering,
    innerVectors = false,
  ) {
    const { fold } = pattern;
    const innermost = order[order.length - 1];
    this.#index = pattern.indices[innermost];
    if (innerVectors) return;

    const body = [...pattern.body];
    if (fold?.join.commutative) {
      this.#perLane = new Accumulator(fold, "lanes");
      this.#perLane.add(fold.contribution, body);
    }
    const verdict = planVectors(target, {
      index: this.#index,
      body,
      tail: fold && !this.#perLane ? fold.contribution : [],
      accumulators: this.#perLane?.variables ?? [],
      trips: knownLength(pattern.begin[innermost], pattern.end[innermost]),
    });
    this.#plan = verdict.plan;
    const along = order.length > 1 ? `, along dimension ${innermost},` : "";
    notes.push(() => `${describe(pattern)}${along} ${verdict.account}`);
  }

  get lanes(): number {
    return this.#plan?.lanes ?? 1;
  }

  /** Runs the box, and joins what it contributes to `total`. It takes the pattern's own values, so call it once. */
  emit(box: Box, total: Accumulator | undefined, out: Statement[]): void {
    const { pattern, order } = this;
    const { fold } = pattern;
    const plan = this.#plan;
    const innermost = order[order.length - 1];
    const [begin, end] = [box.begin[innermost], box.end[innermost]];
    const vectorEnd = plan ? add(begin, and(sub(end, begin), i32(-plan.lanes))) : begin;
    const laneVariables = plan && this.#perLane ? this.#perLane.variables : [];
    const wide = new Map(laneVariables.map((each) => [each, variable(each.type, each.name, this.lanes)]));

    let nest: Statement[] = [];
    if (plan) {
      count(this.#index.name, [begin, vectorEnd, plan.lanes], nest, (first, body) => {
        const tail = widen(plan, first, wide, body);
        if (total && !this.#perLane) for (const tuple of lanesOf(tail, plan.lanes)) total.add(tuple, body);
      });
    }
    if (knownLength(vectorEnd, end) !== 0) {
      const body = [...pattern.body];
      if (fold) total?.add(fold.contribution, body);
      const label = { name: plan ? remainder : this.#index.name };
      nest.push({ kind: "for", label, index: this.#index, begin: vectorEnd, end, step: 1, body });
    }
    for (const d of order.slice(0, -1).reverse()) {
      const index = pattern.indices[d];
      const bounds = { begin: box.begin[d], end: box.end[d], step: 1 };
      nest = [{ kind: "for", label: { name: index.name }, index, ...bounds, body: nest }];
    }

    const vectors = [...wide.values()];
    if (!fold || vectors.length === 0) {
      out.push(...nest);
      return;
    }
    for (const [k, vector] of vectors.entries()) assign(vector, splat(fold.identity[k], this.lanes), out);
    out.push(...nest);
    const gather = blockOf((body) => {
      const members = vectors.map((vector) => read(vector, body));
      total?.add(joinTree(fold, lanesOf(members, this.lanes), body), body);
    });
    when(lt(begin, vectorEnd), gather, out);
  }
}

const lanesOf = (vectors: Tuple, lanes: number): Tuple[] =>
  upTo(lanes).map((k) => vectors.map((vector) => lane(vector, k)));

/**
 * Runs a scan's body and `write` over [begin, end), where `base` is the prefix before `begin`. It gives the total of
 * this stretch alone if the join rounds, and otherwise, since no accuracy is at stake, the running prefix.
 */
export function scanStretch(pattern: Pattern, begin: Expr, end: Expr, base: Tuple, out: Statement[]): Tuple {
  const fold = pattern.fold as Fold;
  const scan = fold.scan as NonNullable<Fold["scan"]>;
  const prefix = Accumulator.start(fold, "prefix", out, base);
  const local = rounds(fold) ? Accumulator.start(fold, "stretch", out) : undefined;
  count(pattern.indices[0].name, [begin, end], out, (index, body) => {
    const copy = new Rewriter().bind(pattern.indices[0], index);
    copy.block(pattern.body, body);
    const contribution = copy.exprs(fold.contribution);
    const before = prefix.get(body);
    const through = local
      ? join(fold, base, local.add(contribution, body), body)
      : join(fold, before, contribution, body);
    prefix.set(through, body);
    for (const [k, member] of scan.before.entries()) copy.bind(member, before[k]);
    for (const [k, member] of scan.through.entries()) copy.bind(member, through[k]);
    copy.block(scan.write, body);
  });
  return (local ?? prefix).get(out);
}
