// LU with partial pivoting, and what it solves. The columns are halved until a panel is narrow enough for one team,
// so that nearly all of the work is a gemm.
import { ALL, type GranumError, i32, MaxLoc, parallelFor, type View } from "@granum/core";
import { multiply } from "../blas/level3/gemm.js";
import { applyTriangle } from "../blas/level3/triangular.js";
import { operandOf, type Span } from "../blas/operands.js";
import { splitPoint, triangleOf } from "../blas/triangles.js";
import {
  type AnyView,
  arithmeticOf,
  Call,
  type Field,
  limitsOf,
  type Mode,
  type RoutineOptions,
  requireMode,
  requireOperand,
  requireSeparate,
  requireSquare,
  requireVector,
} from "../common/index.js";
import { losesEveryDigit } from "./probe.js";
import {
  copyInto,
  diagonalBlock,
  firstWhere,
  identity,
  type Matrix,
  numericError,
  requireFinite,
  requireNoOverflow,
  resultOf,
  rightHandSides,
  workingCopy,
} from "./working.js";

const panelWidth = 16;

function factorPanel<D extends Field>(call: Call, A: Matrix<D>, pivots: View<i32>, [begin, end]: Span): void {
  const math = arithmeticOf(A.dtype);
  const [rows] = A.extents;
  parallelFor(call.label, call.teams(1), (team) => {
    for (let j = begin; j < end; j++) {
      const best = team.parallelReduce(j, rows, (i) => math.abs1(A[i][j]), MaxLoc).loc;
      pivots[j] = best;
      team.parallelFor(begin, end, (k) => {
        const held = A[j][k];
        A[j][k] = A[best][k];
        A[best][k] = held;
      });
      const pivot = A[j][j];
      if (math.isZero(pivot)) continue;
      team.parallelFor(j + 1, rows, (i) => {
        const factor = math.div(A[i][j], pivot);
        A[i][j] = factor;
        for (let k = j + 1; k < end; k++) A[i][k] = math.mulAdd(math.neg(factor), A[j][k], A[i][k]);
      });
    }
  });
}

/** Makes the exchanges of steps [begin, end) in every column of `B`, or with `undo` takes them back. */
function exchangeRows<D extends Field>(
  call: Call,
  B: Matrix<D>,
  pivots: View<i32>,
  [begin, end]: Span,
  undo = false,
): void {
  parallelFor(call.label, call.range(B.extents[1]), (j) => {
    for (let step = begin; step < end; step++) {
      const i = undo ? begin + end - 1 - step : step;
      const held = B[i][j];
      B[i][j] = B[pivots[i]][j];
      B[pivots[i]][j] = held;
    }
  });
}

/** Brings the columns `later` up to date with the factored columns `done`. */
function eliminate<D extends Field>(call: Call, A: Matrix<D>, pivots: View<i32>, done: Span, later: Span): void {
  const below: Span = [done[1], A.extents[0]];
  const upper = A.subview(done, later);
  exchangeRows(call, A.subview(ALL, later), pivots, done);
  applyTriangle(call, triangleOf(call.routine, "L", "N", "U", diagonalBlock(A, done)), upper, true);
  multiply(call, -1, operandOf(A.subview(below, done)), operandOf(upper), 1, A.subview(below, later));
}

function factorColumns<D extends Field>(call: Call, A: Matrix<D>, pivots: View<i32>, [begin, end]: Span): void {
  if (end - begin <= panelWidth) {
    factorPanel(call, A, pivots, [begin, end]);
    return;
  }
  const middle = begin + splitPoint(end - begin, panelWidth);
  factorColumns(call, A, pivots, [begin, middle]);
  eliminate(call, A, pivots, [begin, middle], [middle, end]);
  factorColumns(call, A, pivots, [middle, end]);
  exchangeRows(call, A.subview(ALL, [begin, middle]), pivots, [middle, end]);
}

function singular(call: Call, input: AnyView, sign: string): GranumError {
  return numericError(call, input, `is singular in ${input.dtype.name}: ${sign}. lstsq solves a system of any rank.`);
}

/** A pivot below the rounding error of the sum that made it could as well be 0. Scaling rows or columns moves both. */
async function requirePivots<D extends Field>(call: Call, LU: Matrix<D>, input: AnyView): Promise<void> {
  const math = arithmeticOf(LU.dtype);
  const noise = 2 * limitsOf(LU.dtype).epsilon;
  const column = await firstWhere(call, Math.min(...LU.extents), (j: number): boolean => {
    "use kernel";
    let error = 0;
    for (let k = 0; k < j; k++) error += noise * math.abs1(LU[j][k]) * math.abs1(LU[k][j]);
    return math.abs1(LU[j][j]) <= error;
  });
  if (column >= 0) throw singular(call, input, `column ${column} has no pivot above the rounding error`);
}

async function factor<D extends Field>(call: Call, A: Matrix<D>): Promise<{ LU: Matrix<D>; pivots: View<i32> }> {
  const LU = workingCopy(call, "LU", A);
  const largest = await requireFinite(call, LU, A);
  const steps = Math.min(...A.extents);
  const pivots = call.temporary("pivots", i32, [steps]);
  factorColumns(call, LU, pivots, [0, steps]);
  if (steps < A.extents[1]) eliminate(call, LU, pivots, [0, steps], [steps, A.extents[1]]);
  await requireNoOverflow(call, LU, A);
  await requirePivots(call, LU, A);
  const isSquare = A.extents[0] === A.extents[1];
  if (isSquare && (await losesEveryDigit(call, operandOf(A), largest, (B) => substitute(call, "N", LU, pivots, B))))
    throw singular(call, A, "a solution could have no right digit");
  return { LU, pivots };
}

function substitute<D extends Field>(call: Call, mode: Mode, LU: Matrix<D>, pivots: View<i32>, X: Matrix<D>): void {
  const triangles = [triangleOf(call.routine, "L", mode, "U", LU), triangleOf(call.routine, "U", mode, "N", LU)];
  if (mode === "N") exchangeRows(call, X, pivots, [0, pivots.size]);
  for (const T of mode === "N" ? triangles : triangles.reverse()) applyTriangle(call, T, X, true);
  if (mode !== "N") exchangeRows(call, X, pivots, [0, pivots.size], true);
}

/**
 * Overwrites `A`, of any shape, with the factors of `P A = L U`; the ones of `L` are not stored. Gives the pivots:
 * step `i` exchanged row `i` with row `pivots[i]`. A singular `A` is a "numeric" error, and is left as it was.
 */
export async function getrf<D extends Field>(A: View<D, 2>, options?: RoutineOptions): Promise<View<i32>> {
  requireOperand("getrf", "A", A, 2);
  return new Call("getrf", A, options).run(async (call) => {
    const { LU, pivots } = await factor(call, A);
    copyInto(A, LU);
    return call.keep(pivots);
  });
}

/** Sets `B` to the solution of `op(A) X = B`, from what `getrf` made of `A`. It makes no round trip to the host. */
export function getrs<D extends Field>(
  mode: Mode,
  LU: View<D, 2>,
  pivots: View<i32>,
  B: View<D> | View<D, 2>,
  options?: RoutineOptions,
): void {
  requireSquare("getrs", "LU", LU);
  requireVector("getrs", "pivots", pivots, { dtype: i32, size: LU.extents[0], reason: "one for each row" });
  const X = rightHandSides("getrs", LU, B);
  requireSeparate("getrs", LU, B);
  substitute(new Call("getrs", B, options), requireMode("getrs", mode), LU, pivots, X);
}

/** Sets `B`, a vector or a matrix, to the solution of `A X = B`. `A` is not changed, nor is `B` after an error. */
export async function gesv<D extends Field>(
  A: View<D, 2>,
  B: View<D> | View<D, 2>,
  options?: RoutineOptions,
): Promise<void> {
  requireSquare("gesv", "A", A);
  const target = rightHandSides("gesv", A, B);
  return new Call("gesv", B, options).run(async (call) => {
    const X = workingCopy(call, "X", target);
    const { LU, pivots } = await factor(call, A);
    await requireFinite(call, X, B);
    substitute(call, "N", LU, pivots, X);
    await requireNoOverflow(call, X, A);
    copyInto(target, X);
  });
}

/** The inverse of `A`, as a new view. To solve a system, `gesv` is quicker and more accurate. */
export async function inverse<D extends Field>(A: View<D, 2>, options?: RoutineOptions): Promise<View<D, 2>> {
  requireSquare("inverse", "A", A);
  return new Call("inverse", A, options).run(async (call) => {
    const { LU, pivots } = await factor(call, A);
    const X = identity(call, A.dtype, ...A.extents);
    substitute(call, "N", LU, pivots, X);
    await requireNoOverflow(call, X, A);
    return resultOf(call, "result", X);
  });
}
