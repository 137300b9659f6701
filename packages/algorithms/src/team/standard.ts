// The standard algorithms for use inside a team's body, on views or scratch of rank 1.
import { type DType, type Element, MaxLoc, MinLoc, type Reducer, type Team, type View } from "@granum/core";
import { earliest } from "../common/positions.js";
import type { Predicate } from "../common/types.js";

/** Sets every element to `value`. */
export function teamFill<D extends DType>(team: Team, x: View<D>, value: Element<D>): void {
  "use kernel";
  team.parallelFor(x.size, (i) => x.set(i, value));
}

/** Sets each element to what `make` gives for its position. */
export function teamGenerate<D extends DType>(team: Team, x: View<D>, make: (index: number) => Element<D>): void {
  "use kernel";
  team.parallelFor(x.size, (i) => x.set(i, make(i)));
}

/** Copies `source` to the start of `target`, which must not overlap it. */
export function teamCopy<D extends DType>(team: Team, source: View<D>, target: View<D>): void {
  "use kernel";
  team.parallelFor(source.size, (i) => target.set(i, source[i]));
}

/** Sets `target[i]` to `map(source[i], i)`. It works in place. */
export function teamTransform<A extends DType, D extends DType>(
  team: Team,
  source: View<A>,
  target: View<D>,
  map: (value: Element<A>, index: number) => Element<D>,
): void {
  "use kernel";
  team.parallelFor(source.size, (i) => target.set(i, map(source[i], i)));
}

/** Copies the elements that pass, in order, to a view that does not overlap, and gives how many. */
export function teamCopyIf<D extends DType>(
  team: Team,
  source: View<D>,
  target: View<D>,
  predicate: Predicate<D>,
): number {
  "use kernel";
  return team.parallelScan(
    source.size,
    (i) => (predicate(source[i], i) ? 1 : 0),
    (i, before, through) => {
      if (through > before) target[before] = source[i];
    },
  );
}

/** Joins `map(x[i], i)` with any reducer: by default a sum. */
export function teamTransformReduce<D extends DType, Value extends {}, Result = Value>(
  team: Team,
  x: View<D>,
  map: (value: Element<D>, index: number) => Value,
  reducer?: Reducer<Value, Result>,
): Result {
  "use kernel";
  return team.parallelReduce(x.size, (i) => map(x[i], i), reducer);
}

/** Joins the elements with any reducer: by default a sum. */
export function teamReduce<D extends DType, Result = Element<D>>(
  team: Team,
  x: View<D>,
  reducer?: Reducer<Element<D>, Result>,
): Result {
  "use kernel";
  return team.parallelReduce(x.size, (i) => x[i] as Element<D> & {}, reducer);
}

/** How many elements pass. */
export function teamCountIf<D extends DType>(team: Team, x: View<D>, predicate: Predicate<D>): number {
  "use kernel";
  return team.parallelReduce(x.size, (i) => (predicate(x[i], i) ? 1 : 0));
}

/** The position of the first element that passes, or -1. */
export function teamFindIf<D extends DType>(team: Team, x: View<D>, predicate: Predicate<D>): number {
  "use kernel";
  const first = team.parallelReduce(x.size, (i): number => (predicate(x[i], i) ? i : x.size), earliest);
  return first < x.size ? first : -1;
}

/** The position of the first least element or the first NaN, or -1 in an empty view. */
export function teamMinElement<D extends DType<number | bigint>>(team: Team, x: View<D>): number {
  "use kernel";
  return team.parallelReduce(x.size, (i) => x[i] as number, MinLoc).loc;
}

/** The position of the first greatest element or the first NaN, or -1 in an empty view. */
export function teamMaxElement<D extends DType<number | bigint>>(team: Team, x: View<D>): number {
  "use kernel";
  return team.parallelReduce(x.size, (i) => x[i] as number, MaxLoc).loc;
}

function teamScan(team: Team, source: View, target: View, isInclusive: boolean, reducer?: Reducer<number>): number {
  "use kernel";
  return team.parallelScan<number>(
    source.size,
    (i) => source[i],
    (i, before, through) => target.set(i, isInclusive ? through : before),
    reducer,
  );
}

/** Sets `target[i]` to the join of the elements before `i`, and gives the total. It works in place. */
export function teamExclusiveScan<D extends DType>(
  team: Team,
  source: View<D>,
  target: View<D>,
  reducer?: Reducer<Element<D>>,
): Element<D> {
  "use kernel";
  return teamScan(team, source as never, target as never, false, reducer as never);
}

/** Sets `target[i]` to the join of the elements through `i`, and gives the total. It works in place. */
export function teamInclusiveScan<D extends DType>(
  team: Team,
  source: View<D>,
  target: View<D>,
  reducer?: Reducer<Element<D>>,
): Element<D> {
  "use kernel";
  return teamScan(team, source as never, target as never, true, reducer as never);
}
