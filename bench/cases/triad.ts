// STREAM's triad: memory bandwidth, and in cache the cost of the loop itself.
import { parallelFor, view } from "@granum/core";
import { type Case, defineCase, type Scale, type Target } from "../harness/case.js";
import { noise, noisyVector, probePositions, probeVector, type RealName, reals } from "../harness/data.js";

const scalar = 0.375;

function triad(name: string, dtype: RealName, bytes: Record<Scale, number>, targets: Target[]): Case {
  const real = reals[dtype];
  return defineCase({
    name,
    program: "triad",
    unit: "GB/s",
    targets,
    tolerance: 0,
    parameters: (scale) => ({ dtype, n: bytes[scale] / real.bytes, scalar }),
    work: ({ n }) => 3 * n * real.bytes,
    setUp({ n, scalar: s }) {
      const [a, b, c] = [view("a", real, [n]), noisyVector("b", real, n, 1), noisyVector("c", real, n, 2)];
      return {
        run: () =>
          parallelFor("triad", n, (i) => {
            a[i] = b[i] + s * c[i];
          }),
        result: () => probeVector(a),
        views: [a, b, c],
      };
    },
    expected: ({ n }) => probePositions(n).map((i) => noise(i, 1) + scalar * noise(i, 2)),
  });
}

const inMemory = { small: 80_008, cpu: 2 ** 27, gpu: 2 ** 30 };
const targets: Target[] = [
  { space: "threads", peer: "OpenMP", ratio: 0.9 },
  { space: "native", peer: "OpenMP", ratio: 0.95 },
  { space: "cuda", peer: "PyTorch", ratio: 0.95 },
];

export default [
  triad("triad-f64", "f64", inMemory, targets),
  triad("triad-f32", "f32", inMemory, [...targets, { space: "webgpu", peer: "PyTorch", ratio: 0.9 }]),
  triad("triad-cached", "f64", { small: 8008, cpu: 2 ** 17, gpu: 2 ** 23 }, []),
];
