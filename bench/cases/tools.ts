// What profiling costs, and what the tuner gains. Each case's peer is the same program without that feature.
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  addTool,
  deepCopy,
  f32,
  f64,
  fence,
  mark,
  parallelFor,
  region,
  type Tool,
  teamPolicy,
  view,
} from "@granum/core";
import { cg, stencilMatrix } from "@granum/kernels/sparse";
import { kernelTimer, tuner } from "@granum/tools";
import { type Case, defineCase, type Target, type Workload } from "../harness/case.js";
import { noise, noisyMatrix, noisyVector, probe, probePositions, probeVector, sum } from "../harness/data.js";
import { plainCg } from "../harness/matrices.js";

const everywhere = (peer: string, ratio: number): Target[] =>
  ["threads", "native", "webgpu", "cuda"].map((space) => ({ space, peer, ratio }));

/** A run during which the tool is loaded. A GPU's times still reach it after it is removed. */
const under = (tool: Tool, run: () => unknown) => async (): Promise<void> => {
  const remove = addTool(tool);
  await run();
  remove();
};

const idleHooks = defineCase({
  name: "hooks-without-tool",
  unit: "us",
  targets: everywhere("bare launch", 0.95),
  tolerance: 0,
  parameters: () => ({ n: 256 }),
  setUp({ n }) {
    const [x, y] = [noisyVector("x", f32, n, 1), view("y", f32, [n])];
    const launch = (): void =>
      parallelFor("double", n, (i) => {
        y[i] = 2 * x[i];
      });
    function annotated(): void {
      mark("step");
      region("step", launch);
    }
    const result = (): Promise<ArrayLike<number>> => probeVector(y);
    return { run: annotated, result, rivals: { "bare launch": { run: launch, result } }, views: [x, y] };
  },
  expected: ({ n }) => probePositions(n).map((i) => 2 * noise(i, 1)),
});

const timedCg = (name: string, sides: { cpu: number; gpu: number }): Case =>
  defineCase({
    name,
    unit: "ms",
    targets: everywhere("no tool", 0.953),
    tolerance: 1e-9,
    parameters: (scale) => ({ side: scale === "small" ? 8 : sides[scale], iterations: scale === "small" ? 5 : 24 }),
    async setUp({ side, iterations }) {
      const A = await stencilMatrix(f64, [side, side, side]);
      const [b, x] = [noisyVector("b", f64, A.rows, 1), view("x", f64, [A.rows])];
      function solve(): Promise<unknown> {
        void deepCopy(x, 0);
        return cg(A, b, x, { tolerance: 0, maxIterations: iterations });
      }
      const result = (): Promise<ArrayLike<number>> => probeVector(x);
      const run = under(kernelTimer(), solve);
      return { run, result: () => run().then(result), rivals: { "no tool": { run: solve, result } }, views: [A, b, x] };
    },
    expected({ side, iterations }) {
      const x = plainCg(side, iterations);
      return probePositions(x.length).map((i) => x[i]);
    },
  });

/** Lets a tuner settle on `launch`, which then runs with that tuner and without. */
async function tuned(launch: () => void, result: Workload["result"], views: Workload["views"]): Promise<Workload> {
  // The file is never written, as the tuner is never finalized.
  const tool = tuner({ file: join(tmpdir(), `granum-${randomUUID()}.json`) });
  const run = under(tool, launch);
  do await run().then(fence);
  while (tool.report().unsettled > 0);
  return { run, result: () => run().then(result), rivals: { untuned: { run: launch, result } }, views };
}

const tunedTile = defineCase({
  name: "tuned-tile",
  unit: "ms",
  targets: [{ space: "threads", peer: "untuned", ratio: 1.1 }],
  tolerance: 1e-6,
  runsOn: ({ capabilities }) => !capabilities.gpu,
  parameters: (scale) => ({ n: scale === "small" ? 64 : 2048 }),
  setUp({ n }) {
    const [A, B] = [noisyMatrix("A", f32, n, n, 1), view("B", f32, [n, n])];
    const launch = (): void =>
      parallelFor("symmetrise", [n, n], (i, j) => {
        B[i][j] = A[i][j] + A[j][i];
      });
    return tuned(launch, () => probe(n * n, f32, (k) => B[Math.floor(k / n)][k % n]), [A, B]);
  },
  expected: ({ n }) => probePositions(n * n).map((k) => noise(k, 1) + noise((k % n) * n + Math.floor(k / n), 1)),
});

const tunedTeam = defineCase({
  name: "tuned-team",
  unit: "ms",
  tolerance: 1e-5,
  runsOn: ({ capabilities }) => capabilities.gpu,
  parameters: (scale) => ({ rows: scale === "small" ? 16 : 2 ** 18, columns: 48 }),
  setUp({ rows, columns }) {
    const [A, y] = [noisyMatrix("A", f32, rows, columns, 1), view("y", f32, [rows])];
    const launch = (): void =>
      parallelFor("row sums", teamPolicy(rows), (team) => {
        y[team.leagueRank] = team.parallelReduce(columns, (j) => A[team.leagueRank][j]);
      });
    return tuned(launch, () => probeVector(y), [A, y]);
  },
  expected: ({ rows, columns }) => probePositions(rows).map((i) => sum(columns, (j) => noise(i * columns + j, 1))),
});

export default [
  idleHooks,
  timedCg("timer-on-cg", { cpu: 96, gpu: 192 }),
  timedCg("timer-on-small-cg", { cpu: 40, gpu: 96 }),
  tunedTile,
  tunedTeam,
];
