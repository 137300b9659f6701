// y^T A x, with one iteration for each row, and with one team for each. The result stays in the space.
import { type PolicyOptions, parallelReduce, rangePolicy, teamPolicy, toArray, type View, view } from "@granum/core";
import type { Case } from "../harness/case.js";
import { noise, noisyMatrix, noisyVector, periodicSum, type Real, remembered, sum } from "../harness/data.js";
import { grown, inBothPrecisions } from "../harness/suite.js";

type Product = (y: View<Real>, A: View<Real, 2>, x: View<Real>, into: View<Real, 0>, options?: PolicyOptions) => void;

const flat: Product = (y, A, x, into, options) =>
  parallelReduce(
    "yAx",
    rangePolicy(0, y.size, options),
    (i) => {
      let row = 0;
      for (let j = 0; j < x.size; j++) row += A[i][j] * x[j];
      return y[i] * row;
    },
    { into },
  );

const byTeams: Product = (y, A, x, into, options) =>
  parallelReduce(
    "yAx by teams",
    teamPolicy(y.size, options),
    (team) => {
      const i = team.leagueRank;
      return y[i] * team.parallelReduce(x.size, (j) => A[i][j] * x[j]);
    },
    { into },
  );

const plain = remembered((n: number, m: number) =>
  periodicSum(n, (i) => noise(i, 1) * sum(m, (j) => noise(i * m + j, 2) * noise(j, 3))),
);

function yax(name: string, product: Product, layout?: "right"): Case[] {
  return inBothPrecisions({
    name,
    unit: "GB/s",
    mostCheckCost: 0.05,
    roundings: 1000,
    parameters: (scale, growth) => ({
      n: grown({ small: 131, cpu: 8192, gpu: 250_000 }[scale], growth),
      m: scale === "small" ? 77 : 1024,
    }),
    work: ({ n, m }, real) => real.bytes * (n * m + n + m),
    setUp({ n, m }, real) {
      const [y, x, total] = [noisyVector("y", real, n, 1), noisyVector("x", real, m, 3), view("total", real, [])];
      const A = noisyMatrix("A", real, n, m, 2, layout);
      return {
        run: (options) => product(y, A, x, total, options),
        result: () => toArray(total),
        views: [y, A, x, total],
      };
    },
    expected: ({ n, m }) => [plain(n, m)],
  });
}

// A team's threads share a row, so rows are contiguous on a GPU too.
export default [...yax("yax-flat", flat), ...yax("yax-teams", byTeams, "right")];
