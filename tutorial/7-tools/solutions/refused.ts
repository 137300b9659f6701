// Counts the elements of A that have a factor in common with their row's number, which runs from 1.
import { type i32, parallelReduce, type View } from "@granum/core";
import { checkRefused } from "../checks.js";

function greatestDivisor(a: number, b: number): number {
  while (b !== 0) [a, b] = [b, a % b];
  return a;
}

async function countSharing(A: View<i32, 2>): Promise<number> {
  return parallelReduce("share a factor", A.extents, (i, j) => (greatestDivisor(A[i][j], i + 1) > 1 ? 1 : 0));
}

await checkRefused(countSharing);
