// An inclusive prefix sum. The rate counts one read and one write of each element.
import { parallelScan, view } from "@granum/core";
import { type Case, defineCase } from "../harness/case.js";
import { noise, noisyVector, probePositions, probeVector, type RealName, reals, sum } from "../harness/data.js";

const bytes = { small: 80_008, cpu: 2 ** 27, gpu: 2 ** 30 };

function scan(dtype: RealName, tolerance: number): Case {
  const real = reals[dtype];
  return defineCase({
    name: `scan-${dtype}`,
    program: "scan",
    unit: "GB/s",
    targets: [{ space: "cuda", peer: "PyTorch", ratio: 0.9 }],
    tolerance,
    parameters: (scale) => ({ dtype, n: bytes[scale] / real.bytes }),
    work: ({ n }) => 2 * n * real.bytes,
    setUp({ n }) {
      const [x, sums, total] = [noisyVector("x", real, n, 1), view("sums", real, [n]), view("total", real, [])];
      return {
        run: () =>
          parallelScan(
            "prefix sum",
            n,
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
    expected({ n }) {
      let [done, through] = [0, 0];
      return probePositions(n).map((position) => {
        through += sum(position + 1 - done, (k) => noise(done + k, 1));
        done = position + 1;
        return through;
      });
    },
  });
}

export default [scan("f64", 1e-12), scan("f32", 1e-3)];
