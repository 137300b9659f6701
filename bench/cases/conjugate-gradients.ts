// Conjugate gradients on the 7-point Laplacian in CSR form. The scalars stay in the space, so nothing waits for the host.
import { i32, type PolicyOptions, parallelFor, parallelReduce, rangePolicy, view, viewFrom } from "@granum/core";
import { noisyVector, probePositions, probeVector } from "../harness/data.js";
import { cubeGraph, plainCg } from "../harness/matrices.js";
import { grown, inBothPrecisions } from "../harness/suite.js";

export default inBothPrecisions({
  name: "cg",
  program: "conjugate-gradients",
  unit: "GFLOP/s",
  roundings: 4000,
  parameters: (scale, growth) => ({ side: grown({ small: 8, cpu: 80, gpu: 160 }[scale], growth, 3), iterations: 5 }),
  work: ({ side, iterations }) => 24 * side ** 3 * iterations,
  setUp({ side, iterations }, real) {
    const n = side ** 3;
    const graph = cubeGraph(side, 1);
    const [rowMap, entries] = [viewFrom("rowMap", i32, graph.rowMap), viewFrom("entries", i32, graph.entries)];
    const [values, b] = [view("values", real, [entries.size]), noisyVector("b", real, n, 1)];
    const [x, r, p, q] = ["x", "r", "p", "q"].map((label) => view(label, real, [n]));
    const [pq, ...norms] = ["pq", "rr", "next rr"].map((label) => view(label, real, []));
    parallelFor("fill", n, (row) => {
      for (let k = rowMap[row]; k < rowMap[row + 1]; k++) values[k] = entries[k] === row ? 6 : -1;
    });

    function run(options?: PolicyOptions): void {
      const rows = rangePolicy(0, n, options);
      const dot = (u: typeof x, v: typeof x, into: typeof pq): void =>
        parallelReduce("dot", rows, (i) => u[i] * v[i], { into });
      parallelFor("start", rows, (i) => {
        x[i] = 0;
        p[i] = r[i] = b[i];
      });
      dot(r, r, norms[0]);
      for (let step = 0; step < iterations; step++) {
        const [rr, next] = [norms[step % 2], norms[(step + 1) % 2]];
        parallelFor("spmv", rows, (row) => {
          let total = 0;
          for (let k = rowMap[row]; k < rowMap[row + 1]; k++) total += values[k] * p[entries[k]];
          q[row] = total;
        });
        dot(p, q, pq);
        parallelFor("advance", rows, (i) => {
          const length = rr.value / pq.value;
          x[i] += length * p[i];
          r[i] -= length * q[i];
        });
        dot(r, r, next);
        parallelFor("turn", rows, (i) => {
          p[i] = r[i] + (next.value / rr.value) * p[i];
        });
      }
    }
    return { run, result: () => probeVector(x), views: [rowMap, entries, values, b, x, r, p, q, pq, ...norms] };
  },
  expected: ({ side, iterations }) => probePositions(side ** 3).map((i) => plainCg(side, iterations)[i]),
});
