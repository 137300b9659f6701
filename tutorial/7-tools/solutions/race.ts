// Replaces a square matrix by its antisymmetric part, (A - A^T) / 2, with no second matrix.
import { type f64, parallelFor, type View } from "@granum/core";
import { checkRace } from "../checks.js";

function antisymmetrise(A: View<f64, 2>): void {
  parallelFor("antisymmetrise", A.extents, (i, j) => {
    if (j > i) return;
    const half = (A[i][j] - A[j][i]) / 2;
    A[j][i] = -half;
    A[i][j] = half;
  });
}

await checkRace(antisymmetrise);
