// Inputs and samples. The peers' harnesses make the same ones.
import { f32, f64, i32, parallelFor, toArray, type u32, type View, view, viewFrom } from "@granum/core";

export type Real = f32 | f64;
export type RealName = "f32" | "f64";
export const reals: Readonly<Record<RealName, Real>> = { f32, f64 };

/** Varied values in [-0.25, 0.75), which f32 holds exactly. */
export function noise(index: number, seed: number): number {
  "use kernel";
  return (((index % 8191) * (1237 + 202 * seed)) % 8191) / 8192 - 0.25;
}

export function noisyVector(label: string, dtype: Real, n: number, seed: number): View<Real> {
  const vector = view(label, dtype, [n]);
  parallelFor("fill", n, (i) => {
    vector[i] = noise(i, seed);
  });
  return vector;
}

/** The noise runs in row-major order, whatever the layout. */
export function noisyMatrix(
  label: string,
  dtype: Real,
  rows: number,
  columns: number,
  seed: number,
  layout?: "right",
): View<Real, 2> {
  const matrix = view(label, dtype, [rows, columns], { layout });
  parallelFor("fill", [rows, columns], (i, j) => {
    matrix[i][j] = noise(i * columns + j, seed);
  });
  return matrix;
}

const probeCount = 252;

/** Where an output of `n` elements is sampled: evenly, from the first to the last. */
export const probePositions = (n: number): number[] =>
  Array.from({ length: probeCount }, (_, k) => Math.floor((k * (n - 1)) / (probeCount - 1)));

/** Samples `at` where it runs, since copying a large output would take longer than the benchmark. */
export async function probe(
  n: number,
  dtype: Real | i32 | u32,
  at: (position: number) => number,
): Promise<ArrayLike<number>> {
  const positions = viewFrom("positions", i32, probePositions(n));
  const samples = view("samples", dtype, [probeCount]);
  parallelFor("probe", probeCount, (k) => {
    samples[k] = at(positions[k]);
  });
  const values = await toArray(samples);
  positions.dispose();
  samples.dispose();
  return values;
}

export function probeVector(vector: View<Real | i32 | u32>): Promise<ArrayLike<number>> {
  return probe(vector.size, vector.dtype, (i) => {
    "use kernel";
    return vector[i];
  });
}

/** Compensated, since over millions of terms a plain sum is further off than the results that it judges. */
export function sum(n: number, term: (i: number) => number): number {
  let [total, lost] = [0, 0];
  for (let i = 0; i < n; i++) {
    const next = term(i) - lost;
    const grown = total + next;
    lost = grown - total - next;
    total = grown;
  }
  return total;
}

/** The noise repeats after this many indices. */
export const period = 8191;

/** The same as `sum` for a term that repeats with the noise, in a time that does not grow with `n`. */
export const periodicSum = (n: number, term: (i: number) => number): number =>
  (n < period ? 0 : Math.floor(n / period) * sum(period, term)) + sum(n % period, term);

/** Samples in row-major order, whatever the layout. */
export function probeMatrix(matrix: View<Real, 2>): Promise<ArrayLike<number>> {
  const columns = matrix.extent(1);
  return probe(matrix.size, matrix.dtype, (k) => {
    "use kernel";
    return matrix[Math.floor(k / columns)][k % columns];
  });
}

/** Keeps the last answer, which the next precision or space will ask for again. */
export function remembered<A extends unknown[], R>(compute: (...given: A) => R): (...given: A) => R {
  let last: { key: string; answer: R } | undefined;
  return (...given) => {
    if (last?.key !== given.join()) last = { key: given.join(), answer: compute(...given) };
    return last.answer;
  };
}
