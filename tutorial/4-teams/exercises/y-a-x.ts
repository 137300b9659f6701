// y^T A x with a team for each row, so that a matrix with a few long rows still fills the machine.
import { type f64, parallelReduce, teamPolicy, type View } from "@granum/core";
import { checkTeams } from "../checks.js";

function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  const [n, m] = A.extents;
  // TODO: give each row to a team, and turn the inner loop into team.parallelReduce.
  return parallelReduce("yAx", n, (i) => {
    let row = 0;
    for (let j = 0; j < m; j++) row += A[i][j] * x[j];
    return y[i] * row;
  });
}

await checkTeams(yAx);
