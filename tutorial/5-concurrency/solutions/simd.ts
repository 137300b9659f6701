// y^T A x, with the lanes of a pack along each row.
import { type f64, parallelReduce, type View } from "@granum/core";
import { simd } from "@granum/simd";
import { checkSimd } from "../checks.js";

function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  const [n, m] = A.extents;
  const S = simd();
  return parallelReduce("yAx", n, (i) => {
    let sums = S.splat(0);
    for (let j = 0; j < m; j += S.width) {
      const inside = S.first(m - j);
      sums = S.add(sums, S.mul(S.load(A[i], j, inside), S.load(x, j, inside)));
    }
    return y[i] * S.reduceSum(sums);
  });
}

await checkSimd(yAx);
