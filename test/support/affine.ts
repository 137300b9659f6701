// Data and oracles for tests of the order of work, whose kernels are affine maps of i32.
import { tabulate } from "./data.js";

export const sample = (n: number, seed = 0) => tabulate(n, (i) => ((i * 37 + seed * 11) % 101) - 50);
export const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

export function sumsBefore(values: number[]) {
  const sums = [0];
  for (const value of values) sums.push(sums.at(-1) + value);
  return sums.slice(0, -1);
}

export const affineOf = (values: number[], scale: number, shift: number) =>
  values.map((v) => (Math.imul(v, scale) + shift) | 0);
