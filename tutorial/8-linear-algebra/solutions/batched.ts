// Solves many small systems, A[e] x = b[e], leaving each x in b[e]. Gives the number that are singular.
import { type f64, parallelReduce, type View } from "@granum/core";
import { serialGesv } from "@granum/kernels/batched";
import { checkBatched } from "../checks.js";

function solveAll(A: View<f64, 3>, b: View<f64, 2>): Promise<number> {
  return parallelReduce("solve", A.extent(0), (e) => (serialGesv(A[e], b[e]) ? 0 : 1));
}

await checkBatched(solveAll);
