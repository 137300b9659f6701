// Finds the median of each row of A, by sorting a copy of the row in a workspace. The rows' length is odd.
import { uniqueToken } from "@granum/containers";
import { f64, parallelFor, type View, view } from "@granum/core";
import { checkMedians } from "../checks.js";

function rowMedians(A: View<f64, 2>, medians: View): void {
  const [n, m] = A.extents;
  // TODO: all iterations share one row of workspace, which is a race. Make a row for each token, and acquire one.
  using workspace = view("workspace", f64, [1, m]);
  parallelFor("medians", n, (i) => {
    const sorted = workspace[0];
    for (let j = 0; j < m; j++) {
      const value = A[i][j];
      let place = j;
      for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
      sorted[place] = value;
    }
    medians[i] = sorted[m >> 1];
  });
}

await checkMedians(rowMedians);
