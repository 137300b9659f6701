// A sparse matrix in CSR form times a vector. The matrix couples each point of a cube with its 26 neighbours.
import { f64, i32, parallelFor, view, viewFrom } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { noise, noisyVector, probePositions, probeVector, sum } from "../harness/data.js";

const entryCount = (side: number): number => (3 * side - 2) ** 3;

export function cubeGraph(side: number): { rowMap: Int32Array; entries: Int32Array } {
  const rowMap = new Int32Array(side ** 3 + 1);
  const entries = new Int32Array(entryCount(side));
  const first = (at: number): number => Math.max(0, at - 1);
  const last = (at: number): number => Math.min(side - 1, at + 1);
  let count = 0;
  for (let row = 0; row < side ** 3; row++) {
    const [x, y, z] = [Math.floor(row / side ** 2), Math.floor(row / side) % side, row % side];
    for (let i = first(x); i <= last(x); i++) {
      for (let j = first(y); j <= last(y); j++) {
        for (let k = first(z); k <= last(z); k++) entries[count++] = (i * side + j) * side + k;
      }
    }
    rowMap[row + 1] = count;
  }
  return { rowMap, entries };
}

export default [
  defineCase({
    name: "spmv",
    unit: "GFLOP/s",
    targets: [
      { space: "threads", peer: "OpenMP", ratio: 0.9 },
      { space: "native", peer: "OpenMP", ratio: 0.95 },
    ],
    tolerance: 1e-14,
    parameters: (scale) => ({ side: { small: 9, cpu: 64, gpu: 128 }[scale] }),
    work: ({ side }) => 2 * entryCount(side),
    setUp({ side }) {
      const rows = side ** 3;
      const graph = cubeGraph(side);
      const [rowMap, entries] = [viewFrom("rowMap", i32, graph.rowMap), viewFrom("entries", i32, graph.entries)];
      const values = noisyVector("values", f64, entries.size, 1);
      const [x, y] = [noisyVector("x", f64, rows, 2), view("y", f64, [rows])];
      return {
        run: () =>
          parallelFor("spmv", rows, (row) => {
            let total = 0;
            for (let k = rowMap[row]; k < rowMap[row + 1]; k++) total += values[k] * x[entries[k]];
            y[row] = total;
          }),
        result: () => probeVector(y),
        views: [rowMap, entries, values, x, y],
      };
    },
    expected({ side }) {
      const { rowMap, entries } = cubeGraph(side);
      return probePositions(side ** 3).map((row) =>
        sum(rowMap[row + 1] - rowMap[row], (k) => noise(rowMap[row] + k, 1) * noise(entries[rowMap[row] + k], 2)),
      );
    },
  }),
];
