// Estimates the trace of A as the mean of z^T A z, over vectors z whose elements are 1 or -1 at random.
import { randomPool } from "@granum/algorithms";
import { type f64, parallelReduce, type View } from "@granum/core";
import { checkTrace } from "../checks.js";

const pool = randomPool(2024);

async function estimateTrace(A: View<f64, 2>, samples: number): Promise<number> {
  const n = A.extent(0);
  const total = await parallelReduce("zAz", samples, (sample) => {
    const z = new Float64Array(n);
    // TODO: take this sample's stream from the pool, and draw each sign from it.
    z.fill(1);
    let sum = 0;
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) sum += z[i] * A[i][j] * z[j];
    }
    return sum;
  });
  return total / samples;
}

await checkTrace(estimateTrace);
