// Adds y x^T to A.
import { type f64, parallelFor, type View } from "@granum/core";
import { checkOuterProduct } from "../checks.js";

function addOuterProduct(y: View, A: View<f64, 2>, x: View): void {
  const [n, m] = A.extents;
  // TODO: the rows are independent. Turn the outer loop into a parallelFor.
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < m; j++) A[i][j] += y[i] * x[j];
  }
}

await checkOuterProduct(addOuterProduct);
