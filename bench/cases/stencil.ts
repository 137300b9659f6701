// One step of heat diffusion on a square grid: a 5-point stencil.
import { f64, mdRangePolicy, parallelFor, view } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { noise, noisyMatrix, probe, probePositions } from "../harness/data.js";

export default [
  defineCase({
    name: "stencil",
    unit: "GB/s",
    targets: [
      { space: "threads", peer: "OpenMP", ratio: 0.7 },
      { space: "native", peer: "OpenMP", ratio: 0.95 },
    ],
    tolerance: 1e-14,
    parameters: (scale) => ({ n: { small: 67, cpu: 2048, gpu: 8192 }[scale], alpha: 0.1 }),
    work: ({ n }) => 2 * 8 * n * n,
    setUp({ n, alpha }) {
      const [u, next] = [noisyMatrix("u", f64, n, n, 1), view("next", f64, [n, n])];
      const interior = mdRangePolicy([1, 1], [n - 1, n - 1]);
      return {
        run: () =>
          parallelFor("diffuse", interior, (i, j) => {
            next[i][j] = u[i][j] + alpha * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
          }),
        result: () =>
          probe(n * n, f64, (k) => {
            "use kernel";
            return next[Math.floor(k / n)][k % n];
          }),
        views: [u, next],
      };
    },
    expected: ({ n, alpha }) =>
      probePositions(n * n).map((k) => {
        const onEdge = [Math.floor(k / n), k % n].some((index) => index === 0 || index === n - 1);
        const around = noise(k - n, 1) + noise(k + n, 1) + noise(k - 1, 1) + noise(k + 1, 1);
        return onEdge ? 0 : noise(k, 1) + alpha * (around - 4 * noise(k, 1));
      }),
  }),
];
