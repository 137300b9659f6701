// Sets x to minimise the length of A x - y, for a tall A, by the normal equations: (A^T A) x = A^T y.
import { f64, type View, view } from "@granum/core";
import { gemm, gemv } from "@granum/kernels/blas";
import { posv } from "@granum/kernels/dense";
import { checkLeastSquares } from "../checks.js";

async function fit(A: View<f64, 2>, y: View, x: View): Promise<void> {
  using gram = view("A^T A", f64, [x.size, x.size]);
  gemm("T", "N", 1, A, A, 0, gram);
  gemv("T", 1, A, y, 0, x);
  await posv("L", gram, x);
}

await checkLeastSquares(fit);
