// Counts the elements of A that have a factor in common with their row's number, which runs from 1.
import { type i32, parallelReduce, type View } from "@granum/core";
import { checkRefused } from "../checks.js";

// TODO: this is good JavaScript, but the compiler has two objections. Run it, and follow each error's advice.
function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

async function countSharing(A: View<i32, 2>): Promise<number> {
  let count = 0;
  await parallelReduce("share a factor", A.extents, (i, j) => {
    if (greatestDivisor(A[i][j], i + 1) > 1) count++;
    return 0;
  });
  return count;
}

await checkRefused(countSharing);
