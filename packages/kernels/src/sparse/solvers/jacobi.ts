// The diagonal of a matrix as a preconditioner.
import { GranumError, Min, parallelFor, parallelReduce, rangePolicy, type View, view } from "@granum/core";
import { requireReal, requireVector } from "../../common/checks.js";
import type { Real, RoutineOptions } from "../../common/types.js";
import { type CrsMatrix, requireSquare } from "../crs-matrix.js";
import type { Preconditioner } from "./types.js";

/** Divides by the diagonal of `A`. A diagonal entry that is zero, missing or not finite is a "numeric" error. */
export async function jacobi<D extends Real>(
  A: CrsMatrix<D>,
  options: RoutineOptions = {},
): Promise<Preconditioner<D> & Disposable & { dispose(): void }> {
  requireSquare("jacobi", A);
  requireReal("jacobi", `A ("${A.label}")`, A.dtype);
  const { space = A.space, label = "jacobi" } = options;
  const { rows, rowMap, entries, values, dtype } = A;
  const range = rangePolicy(0, rows, { space });
  const scaling = view(`${label}.scaling`, dtype, [rows], { space, initialize: false });
  const dispose = (): void => scaling.dispose();

  const invertDiagonal = (row: number): number => {
    let diagonal = 0;
    for (let k = rowMap[row]; k < rowMap[row + 1]; k++) if (entries[k] === row) diagonal += values[k];
    const usable = diagonal !== 0 && Number.isFinite(diagonal);
    scaling[row] = usable ? 1 / diagonal : 0;
    return usable ? rows : row;
  };
  try {
    const firstBad = rows === 0 ? rows : await parallelReduce(`${label} set-up`, range, invertDiagonal, Min);
    if (firstBad < rows) {
      throw new GranumError(
        "numeric",
        `jacobi: the diagonal entry of "${A.label}" in row ${firstBad} (counting from 0) is zero, missing or not ` +
          "finite, so it cannot be divided by. Reorder the rows, or solve without this preconditioner.",
      );
    }
  } catch (error) {
    dispose();
    throw error;
  }

  function apply(r: View<D>, z: View<D>): void {
    const wanted = { dtype, size: rows, reason: "one for each row of A" };
    requireVector("jacobi", "r", r, wanted);
    requireVector("jacobi", "z", z, wanted);
    parallelFor(label, range, (i) => {
      z[i] = scaling[i] * r[i];
    });
  }
  return { apply, scaling, dispose, [Symbol.dispose]: dispose };
}
