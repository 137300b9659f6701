// A dot product, with the result left in the space.
import { parallelReduce, toArray, view } from "@granum/core";
import { type Case, defineCase, type Target } from "../harness/case.js";
import { noise, noisyVector, type RealName, reals, sum } from "../harness/data.js";

const bytes = { small: 80_008, cpu: 2 ** 27, gpu: 2 ** 30 };

function dot(dtype: RealName, tolerance: number, more: Target[]): Case {
  const real = reals[dtype];
  return defineCase({
    name: `dot-${dtype}`,
    program: "dot",
    unit: "GB/s",
    targets: [{ space: "threads", peer: "OpenMP", ratio: 1 }, { space: "cuda", peer: "PyTorch", ratio: 0.95 }, ...more],
    tolerance,
    parameters: (scale) => ({ dtype, n: bytes[scale] / real.bytes }),
    work: ({ n }) => 2 * n * real.bytes,
    setUp({ n }) {
      const [x, y] = [noisyVector("x", real, n, 1), noisyVector("y", real, n, 2)];
      const total = view("total", real, []);
      return {
        run: () => parallelReduce("dot", n, (i) => x[i] * y[i], { into: total }),
        result: () => toArray(total),
        views: [x, y, total],
      };
    },
    expected: ({ n }) => [sum(n, (i) => noise(i, 1) * noise(i, 2))],
  });
}

export default [dot("f64", 1e-12, []), dot("f32", 1e-4, [{ space: "webgpu", peer: "PyTorch", ratio: 0.9 }])];
