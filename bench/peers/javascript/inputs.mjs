// The cases' inputs as typed arrays.
import { noise, probePositions } from "../../harness/data.ts";
import { candidate, coordinate } from "../../harness/lattice.ts";

export const arrayOf = (dtype) => (dtype === "f32" ? Float32Array : Float64Array);

export function noisy(Real, n, seed, offset = 0, scale = 1) {
  const values = new Real(n);
  for (let i = 0; i < n; i++) values[i] = offset + scale * noise(i, seed);
  return values;
}

export const probes = (values) => probePositions(values.length).map((position) => values[position]);

/** Samples of x + 2 y + 3 z. */
export const mixedProbes = (n, at) => probePositions(n).map((i) => at(i, 0) + 2 * at(i, 1) + 3 * at(i, 2));

/** Both matrices are row-major. A list is filled up with its own atom. */
export function atoms(Real, { side, reach, most }) {
  const n = side ** 3;
  const x = new Real(3 * n).map((_, k) => coordinate(Math.floor(k / 3), k % 3, side));
  const [neighbours, counts] = [new Int32Array(n * most), new Int32Array(n)];
  for (let i = 0; i < n; i++) {
    neighbours.fill(i, i * most, (i + 1) * most);
    for (let near = 0; near < 125; near++) {
      const j = candidate(i, near, side);
      if (j < 0 || j >= n || j === i) continue;
      const squared =
        (x[3 * i] - x[3 * j]) ** 2 + (x[3 * i + 1] - x[3 * j + 1]) ** 2 + (x[3 * i + 2] - x[3 * j + 2]) ** 2;
      if (squared < reach * reach) neighbours[i * most + counts[i]++] = j;
    }
  }
  return { n, x, neighbours, counts };
}

export const lattice = {
  cx: [0, 1, 0, -1, 0, 1, -1, -1, 1],
  cy: [0, 0, 1, 0, -1, 1, 1, -1, -1],
  weights: [16, 4, 4, 4, 4, 1, 1, 1, 1].map((share) => share / 36),
};

/** The values of the 7-point Laplacian on a graph. */
export function laplacian(Real, { rowMap, entries }) {
  const values = new Real(entries.length);
  for (let row = 0; row < rowMap.length - 1; row++) {
    for (let k = rowMap[row]; k < rowMap[row + 1]; k++) values[k] = entries[k] === row ? 6 : -1;
  }
  return values;
}
