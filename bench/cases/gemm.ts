// The product of two square matrices, by the portable kernels.
import { gemm } from "@granum/kernels/blas";
import { type Case, defineCase, type Target } from "../harness/case.js";
import { noise, noisyMatrix, probe, probePositions, type RealName, reals, sum } from "../harness/data.js";

function product(name: string, dtype: RealName, tolerance: number, targets: readonly Target[]): Case {
  return defineCase({
    name,
    program: "gemm",
    unit: "GFLOP/s",
    tolerance,
    targets,
    runsOn: (space) => dtype === "f32" || space.capabilities.nativeF64,
    parameters: (scale) => ({ n: { small: 131, cpu: 2048, gpu: 4096 }[scale], dtype }),
    work: ({ n }) => 2 * n ** 3,
    setUp({ n }) {
      const [A, B, C] = ["A", "B", "C"].map((label, k) => noisyMatrix(label, reals[dtype], n, n, k + 1));
      const at = (position: number): number => {
        "use kernel";
        return C[Math.floor(position / n)][position % n];
      };
      return {
        run: () => gemm("N", "N", 1, A, B, 0, C, { vendor: false }),
        result: () => probe(n * n, reals[dtype], at),
        views: [A, B, C],
      };
    },
    expected: ({ n }) =>
      probePositions(n * n).map((at) => sum(n, (k) => noise(at - (at % n) + k, 1) * noise(k * n + (at % n), 2))),
  });
}

export default [
  product("gemm-f64", "f64", 1e-13, [
    { space: "threads", peer: "OpenBLAS", ratio: 0.35 },
    { space: "native", peer: "OpenBLAS", ratio: 0.65 },
  ]),
  product("gemm-f32", "f32", 2e-5, [
    { space: "webgpu", peer: "PyTorch", ratio: 0.7 },
    { space: "cuda", peer: "PyTorch", ratio: 0.7 },
  ]),
];
