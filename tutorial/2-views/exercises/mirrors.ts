// Takes a problem from ordinary arrays to the default space, and brings A x and y^T A x back.
import { createMirrorView, deepCopy, f64, parallelReduce, view, viewFrom } from "@granum/core";
import type { Problem } from "../../support/data.js";
import { checkMirrors } from "../checks.js";

async function solve(problem: Problem): Promise<{ Ax: number[]; yAx: number }> {
  const { n, m } = problem;
  using x = viewFrom("x", f64, problem.x);
  using y = viewFrom("y", f64, problem.y);
  using A = view("A", f64, [n, m]);
  using Ax = view("Ax", f64, [n]);

  // TODO: this works only where the host can reach A. Fill a mirror, and copy that to A.
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < m; j++) A.set(i, j, problem.A[i * m + j]);
  }

  const yAx = await parallelReduce("yAx", n, (i) => {
    let row = 0;
    for (let j = 0; j < m; j++) row += A[i][j] * x[j];
    Ax[i] = row;
    return y[i] * row;
  });

  // TODO: the same goes for reading. Copy Ax to a mirror first, and wait for the copy.
  return { Ax: Array.from(Ax.data), yAx };
}

await checkMirrors(solve);
