// BabelStream's five kernels: memory bandwidth, and in cache the cost of the loop itself.
import { type Policy, parallelFor, parallelReduce, rangePolicy, toArray, type View, view } from "@granum/core";
import type { Case, Target } from "../harness/case.js";
import { noise, noisyVector, periodicSum, probePositions, probeVector, type Real } from "../harness/data.js";
import { inBothPrecisions, streamLength } from "../harness/suite.js";

type Vector = View<Real>;

interface Stream {
  readonly name: string;
  readonly inputs: 1 | 2;
  launch(range: Policy<[number]>, a: Vector, b: Vector, c: Vector, s: number): void;
  plain(b: number, c: number, s: number): number;
}

/** A peer's program picks its kernel by the place in this list. */
const streams: readonly Stream[] = [
  {
    name: "copy",
    inputs: 1,
    launch: (range, a, b) =>
      parallelFor("copy", range, (i) => {
        a[i] = b[i];
      }),
    plain: (b) => b,
  },
  {
    name: "mul",
    inputs: 1,
    launch: (range, a, b, _c, s) =>
      parallelFor("mul", range, (i) => {
        a[i] = s * b[i];
      }),
    plain: (b, _c, s) => s * b,
  },
  {
    name: "add",
    inputs: 2,
    launch: (range, a, b, c) =>
      parallelFor("add", range, (i) => {
        a[i] = b[i] + c[i];
      }),
    plain: (b, c) => b + c,
  },
  {
    name: "triad",
    inputs: 2,
    launch: (range, a, b, c, s) =>
      parallelFor("triad", range, (i) => {
        a[i] = b[i] + s * c[i];
      }),
    plain: (b, c, s) => b + s * c,
  },
];

const triadTargets = (dtype: string): Target[] => [
  { space: "threads", peer: "OpenMP", ratio: 0.9 },
  { space: "cuda", peer: "PyTorch", ratio: 0.95 },
  dtype === "f32" ? { space: "webgpu", peer: "PyTorch", ratio: 0.9 } : { space: "webgpu", peer: "CUDA", ratio: 0.45 },
];

const elementwise = streams.flatMap(({ name, inputs, launch, plain }, kernel) =>
  inBothPrecisions({
    name,
    program: "stream",
    unit: "GB/s",
    targets: name === "triad" ? triadTargets : undefined,
    emulated: name === "triad",
    mostCheckCost: 0.05,
    roundings: 0,
    parameters: (scale, growth, real) => ({ kernel, n: streamLength(scale, growth, real), scalar: 0.375 }),
    work: ({ n }, real) => (inputs + 1) * n * real.bytes,
    setUp({ n, scalar }, real) {
      const [a, b] = [view("a", real, [n]), noisyVector("b", real, n, 1)];
      const c = noisyVector("c", real, inputs === 2 ? n : 1, 2);
      return {
        run: (options) => launch(rangePolicy(0, n, options), a, b, c, scalar),
        result: () => probeVector(a),
        views: [a, b, c],
      };
    },
    expected: ({ n, scalar }) => probePositions(n).map((i) => plain(noise(i, 1), noise(i, 2), scalar)),
  }),
);

const dot = inBothPrecisions({
  name: "dot",
  unit: "GB/s",
  targets: () => [
    { space: "threads", peer: "OpenMP", ratio: 1 },
    { space: "cuda", peer: "PyTorch", ratio: 0.95 },
    { space: "webgpu", peer: "PyTorch", ratio: 0.9 },
  ],
  mostCheckCost: 0.05,
  roundings: 1000,
  parameters: (scale, growth, real) => ({ n: streamLength(scale, growth, real) }),
  work: ({ n }, real) => 2 * n * real.bytes,
  setUp({ n }, real) {
    const [x, y, total] = [noisyVector("x", real, n, 1), noisyVector("y", real, n, 2), view("total", real, [])];
    return {
      run: (options) => parallelReduce("dot", rangePolicy(0, n, options), (i) => x[i] * y[i], { into: total }),
      result: () => toArray(total),
      views: [x, y, total],
    };
  },
  expected: ({ n }) => [periodicSum(n, (i) => noise(i, 1) * noise(i, 2))],
});

const triad = elementwise.find(({ name }) => name === "triad-f64") as Case;
const cached: Case = {
  ...triad,
  name: "triad-cached",
  role: undefined,
  targets: [],
  parameters: (scale) => ({ ...triad.parameters(scale), n: { small: 1001, cpu: 2 ** 14, gpu: 2 ** 20 }[scale] }),
};

export default [...elementwise, ...dot, cached];
