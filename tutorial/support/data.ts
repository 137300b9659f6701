// Varied test data, and plain loops that give the right answers.
import { f64, type View, type ViewOptions, viewFrom } from "@granum/core";

/** A swapped index gives a wrong value on the square shape, and leaves the bounds on the others. */
export const shapes = [
  [19, 19],
  [70, 33],
  [5, 131],
] as const;

/** Numbers in (-1, 1) that are the same on each run. */
export function noise(count: number, seed: number): Float64Array {
  let state = 7919 * seed + count;
  return Float64Array.from({ length: count }, () => {
    for (let turn = 0; turn < 2; turn++) state = (state * 48271) % 2147483647;
    return state / 2 ** 30 - 1;
  });
}

/** An n x m matrix in row-major order, and a vector for each of its sides. */
export interface Problem {
  readonly n: number;
  readonly m: number;
  readonly A: Float64Array;
  readonly x: Float64Array;
  readonly y: Float64Array;
}

export const problems: readonly Problem[] = shapes.map(([n, m]) => ({
  n,
  m,
  A: noise(n * m, 1),
  x: noise(m, 2),
  y: noise(n, 3),
}));

export function viewsOf(problem: Problem, options?: ViewOptions): [y: View, A: View<f64, 2>, x: View] {
  const { n, m, A, x, y } = problem;
  const matrix = viewFrom("A", f64, A, { ...options, extents: [n, m] });
  return [viewFrom("y", f64, y, options), matrix, viewFrom("x", f64, x, options)];
}

export function plainAx({ n, m, A, x }: Problem): Float64Array {
  return Float64Array.from({ length: n }, (_, i) => x.reduce((sum, value, j) => sum + A[i * m + j] * value, 0));
}

export function plainYAx(problem: Problem): number {
  return plainAx(problem).reduce((sum, value, i) => sum + problem.y[i] * value, 0);
}
