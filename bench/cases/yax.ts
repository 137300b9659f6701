// y^T A x, with one iteration for each row, and with one team for each.
import { f64, parallelReduce, teamPolicy, type View } from "@granum/core";
import { type Case, defineCase } from "../harness/case.js";
import { noise, noisyMatrix, noisyVector, type Real, sum } from "../harness/data.js";

type Product = (y: View<Real>, A: View<Real, 2>, x: View<Real>) => Promise<number>;

const flat: Product = (y, A, x) =>
  parallelReduce("yAx", y.size, (i) => {
    let row = 0;
    for (let j = 0; j < x.size; j++) row += A[i][j] * x[j];
    return y[i] * row;
  });

const byTeams: Product = (y, A, x) =>
  parallelReduce("yAx by teams", teamPolicy(y.size), (team) => {
    const i = team.leagueRank;
    return y[i] * team.parallelReduce(x.size, (j) => A[i][j] * x[j]);
  });

function yax(name: string, product: Product): Case {
  return defineCase({
    name,
    program: "yax",
    unit: "GB/s",
    tolerance: 1e-11,
    parameters: (scale) => ({ n: { small: 131, cpu: 4096, gpu: 131_072 }[scale], m: scale === "small" ? 77 : 1024 }),
    work: ({ n, m }) => 8 * (n * m + n + m),
    setUp({ n, m }) {
      const [y, A, x] = [noisyVector("y", f64, n, 1), noisyMatrix("A", f64, n, m, 2), noisyVector("x", f64, m, 3)];
      return { run: () => product(y, A, x), result: async () => [await product(y, A, x)], views: [y, A, x] };
    },
    expected: ({ n, m }) => [sum(n, (i) => noise(i, 1) * sum(m, (j) => noise(i * m + j, 2) * noise(j, 3)))],
  });
}

export default [yax("yax-flat", flat), yax("yax-teams", byTeams)];
