// Transposes A into B a square at a time, so that both stay in the cache. The best side depends on the machine.
import { type f64, parallelFor, tune, type View } from "@granum/core";
import { checkTuning } from "../checks.js";

async function transpose(A: View<f64, 2>, B: View<f64, 2>): Promise<void> {
  const [n, m] = A.extents;
  const bySquares = ({ side }: { side: number }): void =>
    parallelFor("transpose", [Math.ceil(n / side), Math.ceil(m / side)], (a, b) => {
      for (let i = a * side; i < Math.min((a + 1) * side, n); i++) {
        for (let j = b * side; j < Math.min((b + 1) * side, m); j++) B[j][i] = A[i][j];
      }
    });
  await tune("transpose", { side: [16, 4, 64] }, bySquares, { size: [n, m] });
}

await checkTuning(transpose);
