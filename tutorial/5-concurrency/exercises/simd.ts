// y^T A x, with the lanes of a pack along each row.
import { type f64, parallelReduce, type View } from "@granum/core";
import { simd } from "@granum/simd";
import { checkSimd } from "../checks.js";

function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  const [n, m] = A.extents;
  const S = simd();
  return parallelReduce("yAx", n, (i) => {
    // TODO: keep a pack of sums, and step by S.width. S.first(m - j) masks the lanes past the row's end.
    let row = 0;
    for (let j = 0; j < m; j++) row += A[i][j] * x[j];
    return y[i] * row;
  });
}

await checkSimd(yAx);
