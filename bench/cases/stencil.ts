// One step of heat diffusion: a 5-point stencil on a square, and a 7-point one on a cube.
import { mdRangePolicy, parallelFor, view } from "@granum/core";
import { noise, noisyMatrix, probe, probeMatrix, probePositions, sum } from "../harness/data.js";
import { grown, inBothPrecisions } from "../harness/suite.js";

function diffused(n: number, rank: number, alpha: number): number[] {
  const strides = [1, n, n * n].slice(0, rank);
  return probePositions(n ** rank).map((at) => {
    const onEdge = strides.some((stride) => (Math.floor(at / stride) % n) % (n - 1) === 0);
    const around = sum(rank, (d) => noise(at - strides[d], 1) + noise(at + strides[d], 1));
    return onEdge ? 0 : noise(at, 1) + alpha * (around - 2 * rank * noise(at, 1));
  });
}

const square = inBothPrecisions({
  name: "stencil-2d",
  unit: "GB/s",
  mostCheckCost: 0.05,
  roundings: 16,
  parameters: (scale, growth) => ({ n: grown({ small: 67, cpu: 2048, gpu: 8192 }[scale], growth, 2), alpha: 0.1 }),
  work: ({ n }, real) => 2 * real.bytes * n * n,
  setUp({ n, alpha }, real) {
    const [u, next] = [noisyMatrix("u", real, n, n, 1), view("next", real, [n, n])];
    return {
      run: (options) =>
        parallelFor("diffuse", mdRangePolicy([1, 1], [n - 1, n - 1], options), (i, j) => {
          next[i][j] = u[i][j] + alpha * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
        }),
      result: () => probeMatrix(next),
      views: [u, next],
    };
  },
  expected: ({ n, alpha }) => diffused(n, 2, alpha),
});

const cube = inBothPrecisions({
  name: "stencil-3d",
  unit: "GB/s",
  mostCheckCost: 0.05,
  roundings: 16,
  parameters: (scale, growth) => ({ n: grown({ small: 19, cpu: 200, gpu: 448 }[scale], growth, 3), alpha: 0.1 }),
  work: ({ n }, real) => 2 * real.bytes * n ** 3,
  setUp({ n, alpha }, real) {
    const [u, next] = [view("u", real, [n, n, n]), view("next", real, [n, n, n])];
    parallelFor("fill", [n, n, n], (i, j, k) => {
      u[i][j][k] = noise((i * n + j) * n + k, 1);
    });
    return {
      run: (options) =>
        parallelFor("diffuse", mdRangePolicy([1, 1, 1], [n - 1, n - 1, n - 1], options), (i, j, k) => {
          const around =
            u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1];
          next[i][j][k] = u[i][j][k] + alpha * (around - 6 * u[i][j][k]);
        }),
      result: () =>
        probe(n ** 3, real, (at) => {
          "use kernel";
          return next[Math.floor(at / (n * n))][Math.floor(at / n) % n][at % n];
        }),
      views: [u, next],
    };
  },
  expected: ({ n, alpha }) => diffused(n, 3, alpha),
});

export default [...square, ...cube];
