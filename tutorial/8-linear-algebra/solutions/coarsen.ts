// The matrix of a multigrid method's next level is P^T A P, where P has a column for each group of unknowns.
import type { f64 } from "@granum/core";
import { type CrsMatrix, spgemm, transpose } from "@granum/kernels/sparse";
import { checkCoarsen } from "../checks.js";

async function coarsen(A: CrsMatrix<f64>, P: CrsMatrix<f64>): Promise<CrsMatrix<f64>> {
  using AP = await spgemm(A, P);
  using restriction = await transpose(P);
  return await spgemm(restriction, AP);
}

await checkCoarsen(coarsen);
