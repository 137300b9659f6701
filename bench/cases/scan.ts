// An inclusive prefix sum. The rate counts one read and one write of each element.
import { parallelScan, rangePolicy, view } from "@granum/core";
import { noise, noisyVector, periodicSum, probePositions, probeVector } from "../harness/data.js";
import { inBothPrecisions, streamLength } from "../harness/suite.js";

export default inBothPrecisions({
  name: "scan",
  unit: "GB/s",
  targets: () => [{ space: "cuda", peer: "PyTorch", ratio: 0.9 }],
  mostCheckCost: 0.05,
  roundings: 8000,
  parameters: (scale, growth, real) => ({ n: streamLength(scale, growth, real) }),
  work: ({ n }, real) => 2 * n * real.bytes,
  setUp({ n }, real) {
    const [x, sums, total] = [noisyVector("x", real, n, 1), view("sums", real, [n]), view("total", real, [])];
    return {
      run: (options) =>
        parallelScan(
          "prefix sum",
          rangePolicy(0, n, options),
          (i) => x[i],
          (i, _before, through) => {
            sums[i] = through;
          },
          { into: total },
        ),
      result: () => probeVector(sums),
      views: [x, sums, total],
    };
  },
  expected: ({ n }) => probePositions(n).map((position) => periodicSum(position + 1, (i) => noise(i, 1))),
});
