// A sparse matrix in CSR form times a vector. The matrix couples each point of a cube with its 26 neighbours.
import { i32, parallelFor, rangePolicy, view, viewFrom } from "@granum/core";
import { noise, noisyVector, probePositions, probeVector } from "../harness/data.js";
import { cubeGraph, rowTimes } from "../harness/matrices.js";
import { grown, inBothPrecisions } from "../harness/suite.js";

export default inBothPrecisions({
  name: "spmv",
  unit: "GFLOP/s",
  targets: () => [{ space: "threads", peer: "OpenMP", ratio: 0.9 }],
  mostCheckCost: 0.15,
  roundings: 16,
  parameters: (scale, growth) => ({ side: grown({ small: 9, cpu: 64, gpu: 128 }[scale], growth, 3) }),
  work: ({ side }) => 2 * (3 * side - 2) ** 3,
  setUp({ side }, real) {
    const rows = side ** 3;
    const graph = cubeGraph(side, 3);
    const [rowMap, entries] = [viewFrom("rowMap", i32, graph.rowMap), viewFrom("entries", i32, graph.entries)];
    const values = noisyVector("values", real, entries.size, 1);
    const [x, y] = [noisyVector("x", real, rows, 2), view("y", real, [rows])];
    return {
      run: (options) =>
        parallelFor("spmv", rangePolicy(0, rows, options), (row) => {
          let total = 0;
          for (let k = rowMap[row]; k < rowMap[row + 1]; k++) total += values[k] * x[entries[k]];
          y[row] = total;
        }),
      result: () => probeVector(y),
      views: [rowMap, entries, values, x, y],
    };
  },
  expected: ({ side }) =>
    probePositions(side ** 3).map((row) => rowTimes(cubeGraph(side, 3), row, (column) => noise(column, 2))),
});
