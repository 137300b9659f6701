// The distance from a query to each row of a matrix that fits in the cache. A float sum along a row keeps its order, so
// the vectoriser cannot take that loop; explicit SIMD chooses another order. The rows leave a tail.
import { f32, parallelFor, view } from "@granum/core";
import { simd } from "@granum/simd";
import { defineCase } from "../harness/case.js";
import { noise, probePositions, probeVector } from "../harness/data.js";

export default [
  defineCase({
    name: "simd",
    unit: "GFLOP/s",
    tolerance: 1e-5,
    runsOn: (space) => !space.capabilities.gpu,
    parameters: (scale) => ({ rows: scale === "small" ? 37 : 256, columns: 1003, dtype: "f32" }),
    work: ({ rows, columns }) => 3 * rows * columns,
    setUp({ rows, columns }) {
      const points = view("points", f32, [rows, columns]);
      const query = view("query", f32, [columns]);
      const [explicit, plain] = [view("explicit", f32, [rows]), view("plain", f32, [rows])];
      parallelFor("fill points", [rows, columns], (i, j) => {
        points[i][j] = noise(i * columns + j, 1);
      });
      parallelFor("fill query", columns, (j) => {
        query[j] = noise(j, 2);
      });
      // Several registers to a pack hide the latency of the sum.
      const S = simd({ width: Math.min(32, 4 * simd().width) });
      const withSimd = (): void =>
        parallelFor("distances", rows, (i) => {
          let sums = S.splat(0);
          for (let j = 0; j < columns; j += S.width) {
            const live = S.first(columns - j);
            const gap = S.sub(S.load(points[i], j, live), S.load(query, j, live));
            sums = S.mulAdd(gap, gap, sums);
          }
          explicit[i] = Math.sqrt(S.reduceSum(sums));
        });
      const withoutSimd = (): void =>
        parallelFor("distances", rows, (i) => {
          let sum = 0;
          for (let j = 0; j < columns; j++) sum += (points[i][j] - query[j]) ** 2;
          plain[i] = Math.sqrt(sum);
        });
      return {
        run: withSimd,
        result: () => probeVector(explicit),
        rivals: { "plain loop": { run: withoutSimd, result: () => probeVector(plain) } },
        views: [points, query, explicit, plain],
      };
    },
    expected: ({ rows, columns }) =>
      probePositions(rows).map((i) => {
        let sum = 0;
        for (let j = 0; j < columns; j++) sum += (noise(i * columns + j, 1) - noise(j, 2)) ** 2;
        return Math.sqrt(sum);
      }),
  }),
];
