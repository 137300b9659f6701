// Computes the number y^T A x.
import { type f64, parallelReduce, type View } from "@granum/core";
import { checkYAx } from "../checks.js";

async function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  const [n, m] = A.extents;
  return parallelReduce("yAx", n, (i) => {
    let row = 0;
    for (let j = 0; j < m; j++) row += A[i][j] * x[j];
    return y[i] * row;
  });
}

await checkYAx(yAx);
