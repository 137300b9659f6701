// Solves A x = b from x = 0, for a symmetric positive definite A. Gives the number of iterations.
import { deepCopy, f64, type View, view } from "@granum/core";
import { axpby, axpy, dot } from "@granum/kernels/blas";
import { type CrsMatrix, spmv } from "@granum/kernels/sparse";
import { checkConjugateGradients } from "../checks.js";

async function solve(A: CrsMatrix<f64>, b: View, x: View): Promise<number> {
  using r = view("residual", f64, [b.size]);
  using p = view("direction", f64, [b.size]);
  using Ap = view("A p", f64, [b.size]);
  deepCopy(r, b);
  deepCopy(p, b);
  let squared = await dot(r, r);
  const goal = 1e-20 * squared;
  let iterations = 0;
  for (; squared > goal && iterations < 2 * b.size; iterations++) {
    spmv("N", 1, A, p, 0, Ap);
    const step = squared / (await dot(p, Ap));
    axpy(step, p, x);
    axpy(-step, Ap, r);
    const next = await dot(r, r);
    axpby(1, r, next / squared, p);
    squared = next;
  }
  return iterations;
}

await checkConjugateGradients(solve);
