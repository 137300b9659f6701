// Limits: the ends of ranges, as formulas over launch values. Each knows its value in the launch at hand, so a question
// is settled by comparing two numbers, and the comparison becomes a guard that later launches must pass.

/** How far a variant may rely on the values of the launch that it was compiled for. */
export type Assumption = "exact" | "hopeful" | "little";

/** The least and greatest value that each slot has had when one kernel was lowered. */
export type History = Map<number, readonly [number, number]>;

export enum Formula {
  Constant,
  Slot,
  Add,
  Multiply,
  Divide,
  Min,
  Max,
  Floor,
  Root,
  /** The least 2^k - 1 that is not below the operand. */
  Mask,
  /** The first operand, plus one if it equals the second. */
  Past,
  /** high * 2^32 + low, rounded down. */
  Words,
}

export interface Limit {
  readonly id: number;
  readonly formula: Formula;
  readonly a?: Limit;
  readonly b?: Limit;
  readonly slot?: number;
  /** In this launch. */
  readonly value: number;
  /** Over all launches that pass the guards on single slots. */
  readonly least: number;
  readonly most: number;
}

/** A later launch must get the same answer to `a <= b`. */
export interface Comparison {
  readonly a: Limit;
  readonly b: Limit;
  readonly holds: boolean;
}

/** The f64 just below a number of at least 2^53 in size. */
export const justBelow = (x: number): number => x - Math.abs(x) * (2 ** -53 + 2 ** -63);

export function compute(formula: Formula, a: number, b: number): number {
  switch (formula) {
    case Formula.Add:
      return a + b;
    case Formula.Multiply:
      return a === 0 || b === 0 ? 0 : a * b;
    case Formula.Divide:
      return a / b;
    case Formula.Min:
      return Math.min(a, b);
    case Formula.Max:
      return Math.max(a, b);
    case Formula.Floor:
      return Math.floor(a);
    case Formula.Root:
      return Math.sqrt(Math.max(a, 0));
    case Formula.Mask: {
      if (!(a < 2 ** 64)) return Infinity;
      const bits = a < 2 ** 32 ? 32 - Math.clz32(Math.max(a, 0)) : 64 - Math.clz32(a / 2 ** 32);
      return bits > 53 ? justBelow(2 ** bits) : 2 ** bits - 1;
    }
    case Formula.Past:
      return a === b && Math.abs(a) < 2 ** 53 ? a + 1 : a;
    case Formula.Words: {
      const sum = a * 2 ** 32 + b;
      return sum - a * 2 ** 32 > b ? justBelow(sum) : sum;
    }
    default:
      return a;
  }
}

const isFixed = (limit: Limit): boolean => limit.formula === Formula.Constant;
const addsExactly = (limit: Limit): boolean => limit.least >= -(2 ** 51) && limit.most <= 2 ** 51;

/** Makes limits, sharing equal ones, and answers questions about them. */
export class Limits {
  readonly #constants = new Map<number, Limit>();
  readonly #slots = new Map<number, Limit>();
  readonly #formulas = new Map<string, Limit>();
  readonly #slotGuards: Comparison[] = [];
  readonly #guards = new Map<number, Comparison>();
  #count = 0;
  readonly #history: History;

  constructor(
    readonly values: Float64Array,
    readonly assume: Assumption,
    history: History = new Map(),
  ) {
    this.#history = history;
  }

  get guards(): Comparison[] {
    return [...this.#slotGuards, ...this.#guards.values()];
  }

  /** Drops the guards of an analysis that is about to be redone. */
  forget(): void {
    this.#guards.clear();
  }

  of(value: number): Limit {
    let limit = this.#constants.get(value);
    if (!limit) {
      const unknown = Number.isNaN(value);
      limit = this.#make(Formula.Constant, value, unknown ? -Infinity : value, unknown ? Infinity : value);
      this.#constants.set(value, limit);
    }
    return limit;
  }

  /** A launch value that is sure to lie in [least, most]. Its coarse class is guarded, which settles most questions for good. */
  slot(slot: number, least: number, most: number): Limit {
    let limit = this.#slots.get(slot);
    if (limit) return limit;
    const value = this.values[slot];
    let [from, to] = [least, most];
    const [earlierLow, earlierHigh] = this.#history.get(slot) ?? [value, value];
    const seen = [Math.min(earlierLow, value), Math.max(earlierHigh, value)] as const;
    this.#history.set(slot, seen);
    // Classes that only ever widen need a variant for each widening, not for each combination.
    const [low, high] = this.assume === "little" ? seen : [value, value];
    if (least < 0 && low >= -(2 ** 31) && high < 2 ** 31) {
      from = Math.max(least, low >= 0 && this.assume === "little" ? 0 : -(2 ** 31));
      to = Math.min(most, Math.max(value, 2 ** 31 - 1));
    }
    limit = this.#make(Formula.Slot, value, from, to, undefined, undefined, slot);
    this.#slots.set(slot, limit);
    if (from > least) this.#slotGuards.push({ a: this.of(from), b: limit, holds: true });
    if (to < most) this.#slotGuards.push({ a: limit, b: this.of(to), holds: true });
    if (this.assume === "exact" && least < 0 && Math.abs(value) > 2 ** 31) {
      this.#slotGuards.push({ a: this.magnitude(limit, limit), b: this.of(2 ** 31 - 1), holds: false });
    }
    return limit;
  }

  add(a: Limit, b: Limit): Limit {
    if (isFixed(a) && !isFixed(b)) return this.add(b, a);
    if (isFixed(b) && b.value === 0) return a;
    if (isFixed(b) && Number.isInteger(b.value) && addsExactly(b)) {
      const [base, offset] = this.#split(a);
      if (base !== a) return this.add(base, this.of(offset + b.value));
    }
    return this.apply(Formula.Add, a, b);
  }

  plus(a: Limit, offset: number): Limit {
    return this.add(a, this.of(offset));
  }

  times(a: Limit, factor: number): Limit {
    return factor === 1 ? a : this.apply(Formula.Multiply, a, this.of(factor));
  }

  negate(a: Limit): Limit {
    const negated = a.formula === Formula.Multiply && a.b === this.of(-1);
    return negated ? (a.a as Limit) : this.times(a, -1);
  }

  min(a: Limit, b: Limit): Limit {
    return this.alwaysAtMost(a, b) ? a : this.alwaysAtMost(b, a) ? b : this.apply(Formula.Min, a, b);
  }

  max(a: Limit, b: Limit): Limit {
    return this.alwaysAtMost(a, b) ? b : this.alwaysAtMost(b, a) ? a : this.apply(Formula.Max, a, b);
  }

  floor(a: Limit): Limit {
    return this.apply(Formula.Floor, a);
  }

  ceil(a: Limit): Limit {
    return this.negate(this.floor(this.negate(a)));
  }

  magnitude(low: Limit, high: Limit): Limit {
    return this.max(this.negate(low), high);
  }

  apply(formula: Formula, a: Limit, b: Limit = a): Limit {
    const value = compute(formula, a.value, b.value);
    if (isFixed(a) && isFixed(b)) return this.of(value);
    const key = `${formula} ${a.id} ${b.id}`;
    let limit = this.#formulas.get(key);
    if (!limit) {
      const [least, most] = extremes(formula, a, b);
      limit = least === most ? this.of(least) : this.#make(formula, value, least, most, a, b);
      this.#formulas.set(key, limit);
    }
    return limit;
  }

  /** Whether `a <= b` needs no guard. */
  alwaysAtMost(a: Limit, b: Limit, depth = 2): boolean {
    if (a === b || a.most <= b.least) return true;
    if (!(a.value <= b.value)) return false;
    const [[left, leftOffset], [right, rightOffset]] = [this.#split(a), this.#split(b)];
    if (left === right) return leftOffset <= rightOffset;
    if (depth === 0) return false;
    const below = (x: Limit | undefined): boolean => this.alwaysAtMost(x as Limit, b, depth - 1);
    const above = (x: Limit | undefined): boolean => this.alwaysAtMost(a, x as Limit, depth - 1);
    if (a.formula === Formula.Min && (below(a.a) || below(a.b))) return true;
    return b.formula === Formula.Max && (above(b.a) || above(b.b));
  }

  /** Whether `atMost` would say yes. It leaves no guard, so it may only steer a search. */
  couldProve(a: Limit, b: Limit): boolean {
    if (a.most <= b.least || a === b) return true;
    if (!(a.value <= b.value)) return false;
    return this.assume !== "little" || this.alwaysAtMost(a, b) || this.#isPlainProof(a, b);
  }

  /** Whether `a <= b` in every launch that this variant will serve. */
  atMost(a: Limit, b: Limit): boolean {
    if (!this.couldProve(a, b)) return false;
    if (!this.alwaysAtMost(a, b)) this.#guard(a, b, true);
    return true;
  }

  /** Notes that better code could be had if `a <= b`, so that a launch in which it holds gets a variant of its own. */
  regret(a: Limit, b: Limit): void {
    if (this.assume === "exact" && a.least <= b.most && !this.couldProve(a, b)) this.#guard(a, b, false);
  }

  /** Whether this is what proves `x[i + 1]` in range, which is worth a guard even where little is assumed. */
  #isPlainProof(a: Limit, b: Limit): boolean {
    const isSlot = (limit: Limit): boolean => this.#split(limit)[0].formula === Formula.Slot;
    return isSlot(b) && (isSlot(a) || a === this.of(0));
  }

  #guard(a: Limit, b: Limit, holds: boolean): void {
    this.#guards.set(a.id * 2 ** 26 + b.id, { a, b, holds });
  }

  /** A limit as a base and a whole offset. */
  #split(limit: Limit): [Limit, number] {
    const { formula, a, b } = limit;
    const exact = formula === Formula.Add && a && b && isFixed(b) && Number.isInteger(b.value) && addsExactly(a);
    return exact && addsExactly(b) ? [a, b.value] : [limit, 0];
  }

  #make(formula: Formula, value: number, least: number, most: number, a?: Limit, b?: Limit, slot?: number): Limit {
    return { id: this.#count++, formula, a, b, slot, value, least, most };
  }
}

/** Apart from the first two cases, a formula is monotonic in each operand, so its extremes lie at corners. */
function extremes(formula: Formula, a: Limit, b: Limit): [number, number] {
  if (formula === Formula.Past) return [a.least, a.most + 1];
  if (formula === Formula.Divide && b.least <= 0 && b.most >= 0) return [-Infinity, Infinity];
  const corners = [
    compute(formula, a.least, b.least),
    compute(formula, a.least, b.most),
    compute(formula, a.most, b.least),
    compute(formula, a.most, b.most),
  ];
  const least = Math.min(...corners);
  return Number.isNaN(least) ? [-Infinity, Infinity] : [least, Math.max(...corners)];
}
