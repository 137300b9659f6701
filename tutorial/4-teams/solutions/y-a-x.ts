// y^T A x with a team for each row, so that a matrix with a few long rows still fills the machine.
import { type f64, parallelReduce, teamPolicy, type View } from "@granum/core";
import { checkTeams } from "../checks.js";

function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  const [n, m] = A.extents;
  return parallelReduce("yAx", teamPolicy(n), (team) => {
    const i = team.leagueRank;
    return y[i] * team.parallelReduce(m, (j) => A[i][j] * x[j]);
  });
}

await checkTeams(yAx);
