// Small matrices as arrays of rows, on which lesson 8's checks compute with plain loops.
import { f64, toArray } from "@granum/core";
import { type CrsMatrix, crsMatrix } from "@granum/kernels/sparse";
import { noise } from "../support/data.js";

export type Rows = readonly (readonly number[])[];

export const rowsOf = (n: number, m: number, entry: (i: number, j: number) => number): number[][] =>
  Array.from({ length: n }, (_, i) => Array.from({ length: m }, (_, j) => entry(i, j)));

export const transposed = (A: Rows): Rows => rowsOf(A[0].length, A.length, (i, j) => A[j][i]);

export const times = (A: Rows, x: ArrayLike<number>): number[] =>
  A.map((row) => row.reduce((sum, value, j) => sum + value * x[j], 0));

export const product = (A: Rows, B: Rows): Rows => A.map((row) => times(transposed(B), row));

/** About `share` of the entries are not zero. */
export function scattered(n: number, m: number, share: number, seed: number): Rows {
  const values = noise(n * m, seed);
  return rowsOf(n, m, (i, j) => (Math.abs(values[i * m + j]) < share ? values[i * m + j] / share : 0));
}

/** Diffusion on an n x m grid. A wind along both axes makes it unsymmetric. */
export function diffusion(n: number, m: number, wind: number): Rows {
  return rowsOf(n * m, n * m, (a, b) => {
    const distance = Math.abs(Math.floor(a / m) - Math.floor(b / m)) + Math.abs((a % m) - (b % m));
    if (distance === 1) return b < a ? -1 - wind : -1;
    return distance === 0 ? 4 + 2 * wind : 0;
  });
}

export function toSparse(label: string, A: Rows): CrsMatrix<f64> {
  const columnsOfRows = A.map((row) => [...row.keys()].filter((j) => row[j] !== 0));
  const rowMap = [0];
  for (const [i, columns] of columnsOfRows.entries()) rowMap.push(rowMap[i] + columns.length);
  const values = A.flat().filter((value) => value !== 0);
  return crsMatrix(label, f64, { rows: A.length, columns: A[0].length, rowMap, entries: columnsOfRows.flat(), values });
}

export async function toRows(A: CrsMatrix<f64>): Promise<Rows> {
  const [rowMap, entries, values] = await Promise.all([toArray(A.rowMap), toArray(A.entries), toArray(A.values)]);
  const rows = rowsOf(A.rows, A.columns, () => 0);
  for (const [i, row] of rows.entries()) for (let k = rowMap[i]; k < rowMap[i + 1]; k++) row[entries[k]] += values[k];
  return rows;
}
