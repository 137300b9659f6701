// The range of any expression at any place in a kernel, given the ranges of values and the facts that hold there.
import { argsOf, type Constant, type Expr, type Operation, type Parameter, type Value } from "../ir/expr.js";
import { isInteger } from "../ir/types.js";
import { forEachExpr } from "../ir/walk.js";
import { Facts } from "./facts.js";
import type { Kinds } from "./kinds.js";
import { Formula } from "./limits.js";
import { type Intervals, maxSafe, type Range, scalarEnds } from "./range.js";
import { realSlack, Transfer } from "./transfer.js";

/** A stretch of code over which some facts hold. Regions are numbered as they open, so those inside one follow it. */
export interface Region {
  readonly first: number;
  last: number;
}
export const encloses = (outer: Region, inner: Region): boolean =>
  outer.first <= inner.first && inner.first <= outer.last;

interface Known {
  readonly region: Region;
  readonly range: Range;
}

/** How far below an expression new facts are looked for, once its operands have ranges from further out. */
const refreshDepth = 5;
const armDepth = 3;
/** Past this depth a chain of operands is worked from its far end, to spare the stack. */
export const deepestRecursion = 200;

export class Ranges {
  /** Where questions are asked. */
  region: Region = { first: 0, last: Infinity };
  readonly meanings = new Map<Expr, Expr>();
  readonly #open: Region[] = [this.region];
  readonly #values = new Map<Value, Range>();
  readonly #facts = new Map<Expr, Known[]>();
  readonly #computed = new Map<Expr, Known>();
  readonly #transfer: Transfer;
  #learnt = new Map<Expr, Range>();
  #regions = 0;

  constructor(
    readonly is: Intervals,
    readonly kinds: Kinds,
  ) {
    this.#transfer = new Transfer(is, kinds);
  }

  define(value: Value, range: Range): void {
    this.#values.set(value, range);
  }

  facts(): Facts {
    return new Facts(this.is, this.kinds, (expr) => this.of(expr), this.meanings);
  }

  /** Opens a region, which lasts until the enclosing `confine` returns. */
  learn({ found }: Facts): void {
    if (found.size > 0) this.#openRegion();
    for (const [expr, range] of found) {
      const known = this.#facts.get(expr) ?? [];
      known.push({ region: this.region, range });
      this.#facts.set(expr, known);
      this.#learnt.set(expr, range);
    }
  }

  /** What is learnt during `work` is forgotten after it, and returned. */
  confine(work: () => void): ReadonlyMap<Expr, Range> {
    const [outer, count, outerLearnt] = [this.region, this.#open.length, this.#learnt];
    const learnt = new Map<Expr, Range>();
    this.#learnt = learnt;
    this.#openRegion();
    work();
    this.#learnt = outerLearnt;
    for (const region of this.#open.splice(count)) region.last = this.#regions;
    this.region = outer;
    return learnt;
  }

  #openRegion(): void {
    this.region = { first: ++this.#regions, last: Infinity };
    this.#open.push(this.region);
  }

  at(region: Region, expr: Expr): Range {
    const present = this.region;
    this.region = region;
    const range = this.of(expr);
    this.region = present;
    return range;
  }

  of(expr: Expr, depth = 0): Range {
    if (expr.type === "bool") return this.is.between(0, 1);
    if (expr.kind === "constant") return this.is.ofConstant(expr.value as number | bigint);
    const known = this.#computed.get(expr);
    if (known && (known.region === this.region || (depth >= refreshDepth && encloses(known.region, this.region)))) {
      return known.range;
    }
    if (depth === deepestRecursion) forEachExpr(argsOf(expr), (inner) => this.of(inner, depth + 1));
    const fact = this.#facts.get(expr)?.findLast(({ region }) => encloses(region, this.region));
    let range = this.#compute(expr, depth);
    if (fact) range = this.is.intersect(range, fact.range);
    this.#computed.set(expr, { region: this.region, range });
    return range;
  }

  #compute(expr: Expr, depth: number): Range {
    if (expr.kind === "parameter") return this.#parameter(expr);
    if (expr.kind === "operation") {
      const operand = (arg: Expr): Range => this.of(arg, depth + 1);
      return expr.op === "select" ? this.#select(expr, operand) : this.#transfer.result(expr, operand);
    }
    if (expr.kind === "call" && expr.callee === "lane")
      return this.is.between(0, (expr.args[0] as Constant).value as number);
    // Both thread indices are natural numbers.
    if (expr.kind === "call" && /^(teamT|t)hreadIndex$/.test(String(expr.callee)))
      return this.is.between(0, 2 ** 31 - 1);
    const defined = expr.kind === "value" ? this.#values.get(expr) : undefined;
    return defined ?? (isInteger(expr.type) ? this.is.ofScalar(expr.type) : this.is.anything);
  }

  #parameter({ type, slot }: Parameter): Range {
    const { is } = this;
    const { limits } = is;
    if (type === "i32") return is.exactly(limits.slot(slot, ...scalarEnds.i32));
    if (type === "bigint") {
      const [high, low] = [limits.slot(slot, -Infinity, Infinity), limits.slot(slot + 1, ...scalarEnds.u32)];
      return is.exactly(limits.apply(Formula.Words, high, low));
    }
    const whole = this.kinds.wholeness.get(slot);
    if (whole) return is.exactly(limits.slot(slot, -maxSafe, maxSafe));
    // A real capture has a range only where it is guarded anyway, and then a coarse one.
    if (whole === undefined || !(Math.abs(limits.values[slot]) < 2 ** 30)) return is.anything;
    const capture = is.exactly(limits.slot(slot, -Infinity, Infinity));
    return is.pad(is.union(is.floor(capture), is.ceil(capture)), realSlack);
  }

  /** Each arm counts only where the condition picks it, as in `i > 0 ? i - 1 : 0`. */
  #select({ args: [condition, ...arms] }: Operation, operand: (arg: Expr) => Range): Range {
    const plain = arms.map(operand);
    if (arms.some((arm) => this.kinds.isReal(arm)))
      return this.is.withZero(this.is.pad(this.is.union(plain[0], plain[1]), realSlack));
    const [ifTrue, ifFalse] = arms.map((arm, k) => {
      const { found } = new Facts(this.is, this.kinds, operand, this.meanings).assume(condition, k === 0);
      const under = (expr: Expr, depth: number): Range => {
        const fact = found.get(expr);
        if (fact || depth === 0 || expr.kind !== "operation" || expr.op === "select") return fact ?? operand(expr);
        return this.is.intersect(
          operand(expr),
          this.#transfer.result(expr, (arg) => under(arg, depth - 1)),
        );
      };
      return found.size > 0 ? under(arm, armDepth) : plain[k];
    });
    return this.is.union(ifTrue, ifFalse);
  }
}
