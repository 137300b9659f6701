// Replaying a graph of 20 small kernels, each of which needs the last one's result, beside launching them one by one.
import { createGraph, f32, parallelFor, type View, view } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { noise, noisyVector, probePositions, probeVector, type Real } from "../harness/data.js";

const kernels = 20;
const peer = "launching";

function stage(target: View<Real>, source: View<Real>, shift: number): void {
  parallelFor("stage", target.size, (i) => {
    target[i] = 0.9375 * source[i] + shift;
  });
}

const replay = defineCase({
  name: "graph-replay",
  unit: "us",
  targets: [
    { space: "cuda", peer, ratio: 2 },
    ...["serial", "threads", "native", "webgpu"].map((space) => ({ space, peer, ratio: 1 })),
  ],
  tolerance: 1e-6,
  parameters: () => ({ n: 256 }),
  setUp({ n }) {
    const x = noisyVector("x", f32, n, 1);
    // Each side has its own views, so that its result shows its own work.
    const [replayed, launched] = [0, 1].map(() => [view("even", f32, [n]), view("odd", f32, [n])]);
    function chain(pair: View<Real>[]): void {
      for (let k = 0; k < kernels; k++) stage(pair[k % 2], k === 0 ? x : pair[1 - (k % 2)], k);
    }
    const graph = createGraph("chain", (root) => root.then(() => chain(replayed)));
    return {
      run: () => void graph.submit(),
      result: () => probeVector(replayed[1]),
      rivals: { [peer]: { run: () => chain(launched), result: () => probeVector(launched[1]) } },
      views: [graph, x, ...replayed, ...launched],
    };
  },
  expected: ({ n }) =>
    probePositions(n).map((i) => {
      let value = noise(i, 1);
      for (let k = 0; k < kernels; k++) value = Math.fround(0.9375 * value + k);
      return value;
    }),
});

export default [replay];
