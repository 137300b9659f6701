// y^T A x for a dense square matrix: in Granum, and as a plain loop.
import { type ExecutionSpace, f64, GranumError, parallelFor, parallelReduce, teamPolicy, view } from "@granum/core";
import { type Measurement, timed } from "./measure.js";

// Multiples of 1/8, so that every sum is exact in any order and all spaces must agree to the last bit.
const entryOfA = (i: number, j: number): number => ((i + 2 * j) % 11) / 8;
const entryOfX = (j: number): number => 1 + (j % 7) / 8;
const entryOfY = (i: number): number => 1 + (i % 5) / 4;

function report(n: number, { value, seconds }: { value: number; seconds: number }): Measurement {
  return { result: String(value), seconds, bytes: 8 * (n * n + 2 * n) };
}

/** `expected` is the plain loop's result. */
export async function yAx(n: number, space: ExecutionSpace, expected: string): Promise<Measurement> {
  using A = view("A", f64, [n, n], { layout: "right" });
  using x = view("x", f64, [n]);
  using y = view("y", f64, [n]);
  parallelFor("fill A", [n, n], (i, j) => {
    A[i][j] = entryOfA(i, j);
  });
  parallelFor("fill x and y", n, (i) => {
    x[i] = entryOfX(i);
    y[i] = entryOfY(i);
  });

  // One team for each row, whose threads or vector lanes share the row's sum.
  const product = (): Promise<number> =>
    parallelReduce("yAx", teamPolicy(n), (team) => {
      const i = team.leagueRank;
      return y[i] * team.parallelReduce(n, (j) => A[i][j] * x[j]);
    });
  await product();
  const measurement = report(n, await timed(product));
  if (measurement.result === expected) return measurement;
  throw new GranumError("numeric", `y^T A x is ${measurement.result} on ${space.name}, but should be ${expected}.`);
}

function plainProduct(n: number, A: Float64Array, x: Float64Array, y: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    let row = 0;
    for (let j = 0; j < n; j++) row += A[i * n + j] * x[j];
    sum += y[i] * row;
  }
  return sum;
}

export async function plainYAx(n: number): Promise<Measurement> {
  const A = new Float64Array(n * n);
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) A[i * n + j] = entryOfA(i, j);
  const x = Float64Array.from({ length: n }, (_, j) => entryOfX(j));
  const y = Float64Array.from({ length: n }, (_, i) => entryOfY(i));
  return report(n, await timed(() => plainProduct(n, A, x, y)));
}
