// Sparse matrices that several cases share, and their plain JavaScript answers.
import { noise, remembered, sum } from "./data.js";

export interface Graph {
  readonly rowMap: Int32Array;
  readonly entries: Int32Array;
}

/** Couples each point of a cube with those that differ by one in at most `reach` of its three coordinates. */
export const cubeGraph = remembered((side: number, reach: 1 | 3): Graph => {
  const rowMap = new Int32Array(side ** 3 + 1);
  const entries = new Int32Array((reach === 1 ? 7 : 27) * side ** 3);
  let count = 0;
  for (let row = 0; row < rowMap.length - 1; row++) {
    const x = (row / (side * side)) | 0;
    const y = ((row / side) | 0) % side;
    const z = row % side;
    for (let i = Math.max(0, x - 1); i < side && i <= x + 1; i++) {
      for (let j = Math.max(0, y - 1); j < side && j <= y + 1; j++) {
        const spare = reach - Math.abs(i - x) - Math.abs(j - y);
        const width = Math.min(spare, 1);
        for (let k = Math.max(0, z - width); k < side && k <= z + width; k++) {
          entries[count++] = (i * side + j) * side + k;
        }
      }
    }
    rowMap[row + 1] = count;
  }
  return { rowMap, entries: entries.subarray(0, count) };
});

/** One row of the product with `x`, for values that are noise. */
export const rowTimes = ({ rowMap, entries }: Graph, row: number, x: (column: number) => number): number =>
  sum(rowMap[row + 1] - rowMap[row], (k) => noise(rowMap[row] + k, 1) * x(entries[rowMap[row] + k]));

/** Conjugate gradients on the 7-point Laplacian, from zero. */
export const plainCg = remembered((side: number, iterations: number): Float64Array => {
  const n = side ** 3;
  const r = new Float64Array(n).map((_, i) => noise(i, 1));
  const [x, p, q] = [new Float64Array(n), r.slice(), new Float64Array(n)];
  let rr = sum(n, (i) => r[i] * r[i]);
  for (let step = 0; step < iterations; step++) {
    for (let i = 0; i < n; i++) q[i] = 6 * p[i];
    for (const stride of [1, side, side * side]) {
      for (let start = 0; start < n; start += stride * side) {
        for (let i = start + stride; i < start + stride * side; i++) {
          q[i] -= p[i - stride];
          q[i - stride] -= p[i];
        }
      }
    }
    const pq = sum(n, (i) => p[i] * q[i]);
    for (let i = 0; i < n; i++) {
      x[i] += (rr / pq) * p[i];
      r[i] -= (rr / pq) * q[i];
    }
    const next = sum(n, (i) => r[i] * r[i]);
    for (let i = 0; i < n; i++) p[i] = r[i] + (next / rr) * p[i];
    rr = next;
  }
  return x;
});
