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

  using hostA = createMirrorView(A);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < m; j++) hostA.set(i, j, problem.A[i * m + j]);
  }
  deepCopy(A, hostA);

  const yAx = await parallelReduce("yAx", n, (i) => {
    let row = 0;
    for (let j = 0; j < m; j++) row += A[i][j] * x[j];
    Ax[i] = row;
    return y[i] * row;
  });

  using hostAx = createMirrorView(Ax);
  await deepCopy(hostAx, Ax);
  return { Ax: Array.from(hostAx.data), yAx };
}

await checkMirrors(solve);
