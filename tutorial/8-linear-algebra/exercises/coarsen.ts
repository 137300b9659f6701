// The matrix of a multigrid method's next level is P^T A P, where P has a column for each group of unknowns.
import type { f64 } from "@granum/core";
import { type CrsMatrix, spgemm, transpose } from "@granum/kernels/sparse";
import { checkCoarsen } from "../checks.js";

async function coarsen(A: CrsMatrix<f64>, P: CrsMatrix<f64>): Promise<CrsMatrix<f64>> {
  // TODO: this is only A P. Multiply by the transpose of P too, and free what is no longer needed.
  return await spgemm(A, P);
}

await checkCoarsen(coarsen);
