// Finds the median of each row of A, by sorting a copy of the row in a workspace. The rows' length is odd.
import { uniqueToken } from "@granum/containers";
import { f64, parallelFor, type View, view } from "@granum/core";
import { checkMedians } from "../checks.js";

function rowMedians(A: View<f64, 2>, medians: View): void {
  const [n, m] = A.extents;
  const tokens = uniqueToken();
  using workspace = view("workspace", f64, [tokens.size, m]);
  parallelFor("medians", n, (i) => {
    const sorted = workspace[tokens.acquire()];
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
