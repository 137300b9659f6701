// Reading a Matrix Market file of 100 MB, whose values have all their digits. Two seconds is 50 MB/s.
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toArray } from "@granum/core";
import { readMatrixMarket } from "@granum/kernels/io";
import type { CrsMatrix } from "@granum/kernels/sparse";
import { defineCase } from "../harness/case.js";
import { noise, probePositions, sum } from "../harness/data.js";

const perColumn = 10;
const rowAt = (k: number, n: number): number => (Math.floor(k / perColumn) + 977 * (k % perColumn)) % n;
const valueAt = (k: number): number => noise(k, 1) / 3;

/** Column by column, as the public collections list their entries. */
function writeSample(file: string, n: number): void {
  const count = perColumn * n;
  writeFileSync(file, `%%MatrixMarket matrix coordinate real general\n${n} ${n} ${count}\n`);
  for (let k = 0; k < count; ) {
    let text = "";
    for (; k < count && text.length < 2 ** 20; k++) {
      text += `${rowAt(k, n) + 1} ${Math.floor(k / perColumn) + 1} ${valueAt(k).toExponential(16)}\n`;
    }
    appendFileSync(file, text);
  }
}

const readMatrix = defineCase({
  name: "read-matrix-market",
  unit: "ms",
  targets: [{ space: "threads", atMost: 2000 }],
  tolerance: 1e-14,
  runsOn: (space) => space.name === "Threads",
  parameters: (scale) => ({ n: scale === "small" ? 10_007 : 275_000 }),
  setUp({ n }) {
    const folder = mkdtempSync(join(tmpdir(), "granum-matrix-"));
    const file = join(folder, "sample.mtx");
    writeSample(file, n);
    let A: CrsMatrix;
    return {
      async run(): Promise<void> {
        A?.dispose();
        A = await readMatrixMarket(file);
      },
      async result(): Promise<number[]> {
        const [rowMap, entries, values] = await Promise.all([toArray(A.rowMap), toArray(A.entries), toArray(A.values)]);
        const term = (k: number): number => values[k] * noise(entries[k], 2);
        return probePositions(n).map((row) => sum(rowMap[row + 1] - rowMap[row], (k) => term(rowMap[row] + k)));
      },
      views: [{ dispose: () => A?.dispose() }, { dispose: () => rmSync(folder, { recursive: true }) }],
    };
  },
  expected({ n }) {
    const product = new Float64Array(n);
    for (let k = 0; k < perColumn * n; k++) product[rowAt(k, n)] += valueAt(k) * noise(Math.floor(k / perColumn), 2);
    return probePositions(n).map((row) => product[row]);
  },
});

export default [readMatrix];
