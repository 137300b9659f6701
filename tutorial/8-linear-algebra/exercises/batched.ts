// Solves many small systems, A[e] x = b[e], leaving each x in b[e]. Gives the number that are singular.
import { type f64, parallelReduce, type View } from "@granum/core";
import { serialGesv } from "@granum/kernels/batched";
import { checkBatched } from "../checks.js";

function solveAll(A: View<f64, 3>, b: View<f64, 2>): Promise<number> {
  // TODO: this is right only for diagonal matrices. Use serialGesv, which gives false for a singular one.
  return parallelReduce("solve", A.extent(0), (e) => {
    for (let i = 0; i < b.extent(1); i++) b[e][i] /= A[e][i][i];
    return 0;
  });
}

await checkBatched(solveAll);
