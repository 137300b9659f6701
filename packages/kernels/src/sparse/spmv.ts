// The product of a sparse matrix and a vector.
import { GranumError, parallelFor, rangePolicy, type View } from "@granum/core";
import { requireReal, requireSeparate, requireVector } from "../common/checks.js";
import { scalarReader } from "../common/scalar.js";
import type { Real, RoutineOptions, Scalar } from "../common/types.js";
import { type CrsMatrix, requireMatrix } from "./crs-matrix.js";

/** Element `row` of `A x`. */
export function rowTimes(A: CrsMatrix<Real>, row: number, x: View<Real>): number {
  "use kernel";
  const end = A.rowMap[row + 1];
  let sum = 0;
  for (let k = A.rowMap[row]; k < end; k++) sum += A.values[k] * x[A.entries[k]];
  return sum;
}

/** Sets `y` to `alpha * A x + beta * y`. Where `beta` is 0 the old `y` is not used, so it may hold NaN. */
export function spmv<D extends Real>(
  mode: "N",
  alpha: Scalar<D>,
  A: CrsMatrix<D>,
  x: View<D>,
  beta: Scalar<D>,
  y: View<D>,
  options: RoutineOptions = {},
): void {
  if (mode !== "N") throw new GranumError("argument", `spmv: the mode is "${mode}", but only "N" is supported.`);
  requireMatrix("spmv", A);
  const { dtype } = A;
  requireReal("spmv", `A ("${A.label}")`, dtype);
  requireVector("spmv", "x", x, { dtype, size: A.columns, reason: "one for each column of A" });
  requireVector("spmv", "y", y, { dtype, size: A.rows, reason: "one for each row of A" });
  requireSeparate("spmv", x, y);
  const a = scalarReader("spmv", "alpha", alpha, dtype);
  const b = scalarReader("spmv", "beta", beta, dtype);
  const { space = y.space, label = "spmv" } = options;
  parallelFor(label, rangePolicy(0, A.rows, { space }), (row) => {
    const product = a() * rowTimes(A, row, x);
    y[row] = b() === 0 ? product : product + b() * y[row];
  });
}
