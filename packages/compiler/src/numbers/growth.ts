// Bounds counters and running sums, which ranges alone cannot: a cell gains at most its step on each trip of its loops.
import type { Expr } from "../ir/expr.js";
import type { Cell, LoopNest, Write } from "./cells.js";
import type { Limit } from "./limits.js";
import type { Intervals, Range } from "./range.js";
import { encloses, type Ranges, type Region } from "./ranges.js";

/** No iteration of a kernel runs a statement more often than this: it would take weeks. */
export const mostTrips = 2 ** 50;
const longestChain = 128;

/** A value is either an earlier value of the cell plus something in `step`, or else lies in `fresh`. */
interface Change {
  readonly step?: Range;
  readonly fresh?: Range;
}

type Seen = Map<Expr, { readonly region: Region; readonly change: Change | undefined }>;

export class Growth {
  readonly #is: Intervals;
  readonly #changes = new Map<Cell, Change[]>();
  readonly #ranges: Ranges;
  /** The cell that each value was read from. */
  readonly #origins: ReadonlyMap<Expr, Cell>;

  constructor(ranges: Ranges, origins: ReadonlyMap<Expr, Cell>) {
    this.#ranges = ranges;
    this.#origins = origins;
    this.#is = ranges.is;
  }

  /** A loop with no bounds makes no more trips than a cell that moves one way on each of them has values. */
  countTrips(cell: Cell): void {
    const is = this.#is;
    const [write] = cell.later;
    if (cell.later.length !== 1 || !write.always || !write.loop || !cell.assumed || "scalar" in cell.key) return;
    if (write.loop.outer !== cell.first[0]?.loop) return;
    const [{ step, fresh }] = this.#changesOf(cell);
    if (!step || fresh || step.nan || cell.assumed.nan || !this.#isExact(cell.assumed)) return;
    if (!is.within(step, 1, Infinity) && !is.within(step, -Infinity, -1)) return;
    const { limits } = is;
    const values = limits.plus(limits.add(cell.assumed.high, limits.negate(cell.assumed.low)), 1);
    write.loop.trips = write.loop.trips ? limits.min(write.loop.trips, values) : values;
  }

  /** All that the cell can hold, if it accumulates and stays exact. */
  reach(cell: Cell): Range | undefined {
    const is = this.#is;
    const { step, fresh } = this.#total(cell);
    const start = cell.first.reduce<Range | undefined>((range, write) => is.merge(range, write.range), fresh);
    const reach = step && start && is.add(start, step);
    return reach && this.#isExact(reach) ? reach : undefined;
  }

  /** The change that all later writes together can make. */
  #total(cell: Cell): Change {
    const is = this.#is;
    let total: Range | undefined;
    let fresh: Range | undefined;
    this.#changesOf(cell).forEach((change, k) => {
      fresh = is.merge(fresh, change.fresh);
      if (!change.step) return;
      const trips = this.#trips(cell.later[k].loop, cell.first[0]?.loop);
      const gain = is.multiply(is.withZero(change.step), { low: is.limits.of(0), high: trips, nan: false });
      total = total ? is.add(total, gain) : gain;
    });
    return { step: total, fresh };
  }

  #trips(from: LoopNest | undefined, home: LoopNest | undefined): Limit {
    const is = this.#is;
    const most = is.limits.of(mostTrips);
    let trips = is.between(1, 1);
    for (let loop = from; loop && loop !== home; loop = loop.outer) {
      trips = is.multiply(trips, { low: is.limits.of(0), high: loop.trips ?? most, nan: false });
    }
    return is.limits.min(trips.high, most);
  }

  #changesOf(cell: Cell): Change[] {
    let changes = this.#changes.get(cell);
    if (!changes) {
      const seen: Seen = new Map();
      changes = cell.later.map((write) => this.#ofWrite(write, cell, seen, 0));
      this.#changes.set(cell, changes);
    }
    return changes;
  }

  #ofWrite(write: Write, cell: Cell, seen: Seen, depth: number): Change {
    return this.#relative(write.value, write.region, cell, seen, depth) ?? { fresh: write.range };
  }

  #either(changes: readonly Change[]): Change | undefined {
    const is = this.#is;
    const both = changes.reduce((a, b) => ({ step: is.merge(a.step, b.step), fresh: is.merge(a.fresh, b.fresh) }), {});
    return both.step && both;
  }

  #shift({ step, fresh }: Change, by: Range): Change | undefined {
    const shifted = { step: step && this.#is.add(step, by), fresh: fresh && this.#is.add(fresh, by) };
    return [by, shifted.step, shifted.fresh].every((range) => !range || this.#isExact(range)) ? shifted : undefined;
  }

  /** Any two of these add without rounding. */
  #isExact(range: Range): boolean {
    return this.#is.within(range, -(2 ** 52), 2 ** 52);
  }

  /** Undefined where the value does not come from the cell by adding. */
  #relative(expr: Expr, region: Region, cell: Cell, seen: Seen, depth: number): Change | undefined {
    const origin = this.#origins.get(expr);
    if (origin === cell) return { step: this.#is.between(0, 0) };
    if (depth > longestChain || expr.type === "i32") return undefined;
    // What a read stands for does not depend on where it is used; the ranges in an operation do.
    const known = seen.get(expr);
    if (known && (origin || !known.change || encloses(known.region, region))) return known.change;
    seen.set(expr, { region, change: undefined });
    const rangeOf = (operand: Expr): Range => this.#ranges.at(region, operand);
    const inner = (operand: Expr): Change | undefined => this.#relative(operand, region, cell, seen, depth + 1);
    let change: Change | undefined;
    if (origin && origin.order > cell.order) {
      const start = this.#either(origin.first.map((write) => this.#ofWrite(write, cell, seen, depth + 1)));
      const total = start && this.#total(origin);
      change = total && this.#either([start, { fresh: total.fresh }]);
      if (change && total?.step) change = this.#shift(change, total.step);
    } else if (expr.kind === "operation") {
      const [a, b, c] = expr.args;
      if (expr.op === "select") change = this.#either([b, c].map((arm) => inner(arm) ?? { fresh: rangeOf(arm) }));
      else if (expr.op === "add" || expr.op === "sub") {
        const left = inner(a);
        const right = !left && expr.op === "add" ? inner(b) : undefined;
        if (left) change = this.#shift(left, expr.op === "add" ? rangeOf(b) : this.#is.negate(rangeOf(b)));
        else if (right) change = this.#shift(right, rangeOf(a));
      }
    }
    seen.set(expr, { region, change });
    return change;
  }
}
