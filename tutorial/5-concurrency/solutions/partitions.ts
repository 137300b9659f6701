// Computes A x and A^T y. Neither needs the other, so they can run at the same time.
import { defaultSpace, type f64, parallelFor, partitionSpace, rangePolicy, type View } from "@granum/core";
import { checkPartitions } from "../checks.js";

async function bothProducts(y: View, A: View<f64, 2>, x: View, Ax: View, Aty: View): Promise<void> {
  const [n, m] = A.extents;
  const [first, second] = partitionSpace(defaultSpace(), [1, 1]);
  parallelFor("A x", rangePolicy(0, n, { space: first }), (i) => {
    let sum = 0;
    for (let j = 0; j < m; j++) sum += A[i][j] * x[j];
    Ax[i] = sum;
  });
  parallelFor("A^T y", rangePolicy(0, m, { space: second }), (j) => {
    let sum = 0;
    for (let i = 0; i < n; i++) sum += A[i][j] * y[i];
    Aty[j] = sum;
  });
  await Promise.all([first.close(), second.close()]);
}

await checkPartitions(bothProducts);
