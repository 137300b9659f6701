// Solves for heat carried by a wind, whose matrix is not symmetric, in few iterations. Gives their number.
import type { f64, View } from "@granum/core";
import { type CrsMatrix, gmres, spiluk } from "@granum/kernels/sparse";
import { checkPreconditioner } from "../checks.js";

async function solve(A: CrsMatrix<f64>, b: View, x: View): Promise<number> {
  using preconditioner = await spiluk(A, { level: 1 });
  const { iterations } = await gmres(A, b, x, { tolerance: 1e-9, preconditioner });
  return iterations;
}

await checkPreconditioner(solve);
