// Sums y^T A x over a batch of problems, on three levels: a team for each problem, a thread for each row, and lanes.
import { f64, parallelReduce, teamPolicy, type View } from "@granum/core";
import { checkScratch } from "../checks.js";

function batchedYAx(y: View<f64, 2>, A: View<f64, 3>, x: View<f64, 2>): Promise<number> {
  const [count, n, m] = A.extents;
  return parallelReduce("batched yAx", teamPolicy(count), (team) => {
    const e = team.leagueRank;
    // TODO: all n rows read x[e]. Have the team copy it into scratch once, and read it from there.
    return team.parallelReduce(n, (i) => y[e][i] * team.vectorReduce(m, (j) => A[e][i][j] * x[e][j]));
  });
}

await checkScratch(batchedYAx);
