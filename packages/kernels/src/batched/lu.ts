// LU with row pivoting inside a kernel, and the solves that build on it.
import type { i32, Team, View } from "@granum/core";
import type { Field } from "../common/types.js";
import { alone, type Crew, exchangeRows, requireExtent, type Table, tableOf, together } from "./crew.js";
import { substitute } from "./triangular.js";

/** Factors `A` in place, and tells `exchanged` of each step's pivot row. */
function factor<E>(crew: Crew<E>, A: Table<E>, exchanged: (k: number, row: number) => void): boolean {
  "use kernel";
  const { math } = crew;
  const n = A.rows;
  requireExtent("the matrix's columns", A.columns, n);
  for (let k = 0; k < n; k++) {
    const best = crew.greatest(n - k, (r) => math.abs1(A.get(k + r, k)));
    if (best.value === 0 || !Number.isFinite(best.value)) return false;
    exchangeRows(crew, A, k, k + best.loc);
    exchanged(k, k + best.loc);
    const pivot = A.get(k, k);
    crew.each(n - k - 1, (r) => A.set(k + 1 + r, k, math.div(A.get(k + 1 + r, k), pivot)));
    crew.grid(n - k - 1, n - k - 1, (r, c) => {
      const [i, j] = [k + 1 + r, k + 1 + c];
      A.set(i, j, math.sub(A.get(i, j), math.mul(A.get(i, k), A.get(k, j))));
    });
  }
  // A pivot below the rounding error of the sum that made it could as well be 0.
  const shortfall = crew.greatest(n, (j) => {
    let error = 0;
    for (let k = 0; k < j; k++) error += 2 * crew.epsilon * math.abs1(A.get(j, k)) * math.abs1(A.get(k, j));
    return error - math.abs1(A.get(j, j));
  });
  return shortfall.value < 0;
}

function lu<E>(crew: Crew<E>, A: Table<E>, pivots: View<i32>): boolean {
  "use kernel";
  requireExtent("the number of pivots", pivots.size, A.rows);
  return factor(crew, A, (k, row) => pivots.set(k, row));
}

function solveFactored<E>(crew: Crew<E>, LU: Table<E>, B: Table<E>): boolean {
  "use kernel";
  return substitute(crew, LU, true, true, B) && substitute(crew, LU, false, false, B);
}

function solveLu<E>(crew: Crew<E>, LU: Table<E>, pivots: View<i32>, B: Table<E>): boolean {
  "use kernel";
  requireExtent("the right side's rows", B.rows, LU.rows);
  for (let k = 0; k < B.rows; k++) exchangeRows(crew, B, k, pivots[k]);
  return solveFactored(crew, LU, B);
}

function gesv<E>(crew: Crew<E>, A: Table<E>, B: Table<E>): boolean {
  "use kernel";
  requireExtent("the right side's rows", B.rows, A.rows);
  return factor(crew, A, (k, row) => exchangeRows(crew, B, k, row)) && solveFactored(crew, A, B);
}

function invert<E>(crew: Crew<E>, A: Table<E>, inverse: Table<E>): boolean {
  "use kernel";
  requireExtent("the inverse's columns", inverse.columns, A.rows);
  crew.grid(inverse.rows, inverse.columns, (i, j) => inverse.set(i, j, crew.math.of(i === j ? 1 : 0, 0)));
  return gesv(crew, A, inverse);
}

/** Overwrites `A` with its factors; step k exchanged row k with `pivots[k]`. False if `A` is singular or not finite. */
export function serialLu<D extends Field>(A: View<D, 2>, pivots: View<i32>): boolean {
  "use kernel";
  return lu(alone(A.dtype), tableOf(A), pivots);
}

/** {@link serialLu} by a team. */
export function teamLu<D extends Field>(team: Team, A: View<D, 2>, pivots: View<i32>): boolean {
  "use kernel";
  return lu(together(team, A.dtype), tableOf(A), pivots);
}

/** Overwrites the vector or matrix `B` with the solution, from the factors that {@link serialLu} made. */
export function serialSolveLu<D extends Field>(LU: View<D, 2>, pivots: View<i32>, B: View<D, 1> | View<D, 2>): boolean {
  "use kernel";
  return solveLu(alone(LU.dtype), tableOf(LU), pivots, tableOf(B));
}

/** {@link serialSolveLu} by a team. */
export function teamSolveLu<D extends Field>(
  team: Team,
  LU: View<D, 2>,
  pivots: View<i32>,
  B: View<D, 1> | View<D, 2>,
): boolean {
  "use kernel";
  return solveLu(together(team, LU.dtype), tableOf(LU), pivots, tableOf(B));
}

/** Overwrites the vector or matrix `B` with the solution of `A X = B`, and `A` with its factors. False if `A` is singular. */
export function serialGesv<D extends Field>(A: View<D, 2>, B: View<D, 1> | View<D, 2>): boolean {
  "use kernel";
  return gesv(alone(A.dtype), tableOf(A), tableOf(B));
}

/** {@link serialGesv} by a team. */
export function teamGesv<D extends Field>(team: Team, A: View<D, 2>, B: View<D, 1> | View<D, 2>): boolean {
  "use kernel";
  return gesv(together(team, A.dtype), tableOf(A), tableOf(B));
}

/** Sets `inverse`, and overwrites `A` with its factors. False if `A` is singular. */
export function serialInverse<D extends Field>(A: View<D, 2>, inverse: View<D, 2>): boolean {
  "use kernel";
  return invert(alone(A.dtype), tableOf(A), tableOf(inverse));
}

/** {@link serialInverse} by a team. */
export function teamInverse<D extends Field>(team: Team, A: View<D, 2>, inverse: View<D, 2>): boolean {
  "use kernel";
  return invert(together(team, A.dtype), tableOf(A), tableOf(inverse));
}
