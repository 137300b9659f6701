// What the solvers of one thread share: local vectors, Jacobians by differences, and a small LU.
import { isSinglePrecision } from "@granum/core";

/** A view of rank 1, or a typed array, whose length is known at launch. */
export type State = { [index: number]: number } & ({ readonly size: number } | { readonly length: number });

export function epsilon(): number {
  "use kernel";
  return isSinglePrecision() ? 1.1920928955078125e-7 : Number.EPSILON;
}

/** A local copy, which an f32 kernel holds in f32. */
export function localCopy(state: State): Float64Array {
  "use kernel";
  const copy = new Float64Array("length" in state ? state.length : state.size);
  for (let k = 0; k < copy.length; k++) copy[k] = state[k];
  return copy;
}

export function copyInto(target: { [index: number]: number }, source: Float64Array): void {
  "use kernel";
  for (let k = 0; k < source.length; k++) target[k] = source[k];
}

/** The root mean square of `term`. */
export function meanNorm(size: number, term: (k: number) => number): number {
  "use kernel";
  let sum = 0;
  for (let k = 0; k < size; k++) sum += term(k) ** 2;
  return Math.sqrt(sum / Math.max(1, size));
}

/** Fills the row-major `jacobian` of `f` at `x` by forward differences. `floor` is the size below which an unknown counts as zero. */
export function differentiate(
  f: (x: Float64Array, out: Float64Array) => void,
  x: Float64Array,
  floor: number,
  jacobian: Float64Array,
): void {
  "use kernel";
  const n = x.length;
  const [base, moved] = [new Float64Array(n), new Float64Array(n)];
  // Column -1 is the point itself, so that `f` is inlined once.
  for (let column = -1; column < n; column++) {
    const at = Math.max(column, 0);
    const kept = x[at];
    if (column >= 0) x[at] = kept + Math.sqrt(epsilon()) * Math.max(Math.abs(kept), floor);
    const step = x[at] - kept;
    f(x, moved);
    x[at] = kept;
    for (let row = 0; row < n; row++) {
      if (column < 0) base[row] = moved[row];
      else jacobian[row * n + at] = (moved[row] - base[row]) / step;
    }
  }
}

/** LU of a row-major matrix, with rows exchanged as `pivots` records. False if it is singular or not finite. */
export function factor(matrix: Float64Array, pivots: Int32Array): boolean {
  "use kernel";
  const n = pivots.length;
  for (let k = 0; k < n; k++) {
    let best = k;
    for (let row = k + 1; row < n; row++)
      if (Math.abs(matrix[row * n + k]) > Math.abs(matrix[best * n + k])) best = row;
    pivots[k] = best;
    for (let j = k; j < n; j++) [matrix[k * n + j], matrix[best * n + j]] = [matrix[best * n + j], matrix[k * n + j]];
    const pivot = matrix[k * n + k];
    if (pivot === 0 || !Number.isFinite(pivot)) return false;
    for (let row = k + 1; row < n; row++) {
      matrix[row * n + k] /= pivot;
      for (let j = k + 1; j < n; j++) matrix[row * n + j] -= matrix[row * n + k] * matrix[k * n + j];
    }
  }
  return true;
}

export function solve(matrix: Float64Array, pivots: Int32Array, b: Float64Array): void {
  "use kernel";
  const n = pivots.length;
  for (let k = 0; k < n; k++) {
    [b[k], b[pivots[k]]] = [b[pivots[k]], b[k]];
    for (let row = k + 1; row < n; row++) b[row] -= matrix[row * n + k] * b[k];
  }
  for (let k = n - 1; k >= 0; k--) {
    for (let j = k + 1; j < n; j++) b[k] -= matrix[k * n + j] * b[j];
    b[k] /= matrix[k * n + k];
  }
}
