// The checks of lesson 3.
import { type DualView, dualView } from "@granum/containers";
import { f64, i32, toArray, type View, view, viewFrom } from "@granum/core";
import { check, demand, same } from "../support/check.js";
import { noise, plainYAx, problems, viewsOf } from "../support/data.js";
import { watch } from "../support/watch.js";

type Span = [begin: number, end: number];

export const checkBlock = (
  answer: (y: View, A: View<f64, 2>, x: View, rows: Span, columns: Span) => Promise<number>,
): Promise<void> =>
  check(async () => {
    for (const problem of problems) {
      const rows: Span = [1, problem.n - 2];
      const columns: Span = [4, problem.m - 1];
      const views = viewsOf(problem);
      const { result, copies } = await watch(() => answer(...views, rows, columns));
      const inside = (vector: Float64Array, [begin, end]: Span): Float64Array =>
        vector.map((value, k) => (k >= begin && k < end ? value : 0));
      const expected = plainYAx({ ...problem, y: inside(problem.y, rows), x: inside(problem.x, columns) });
      same("The block's y^T A x", result, expected);
      demand(copies.length === 0, "The sum is right, but something was copied. A subview shares its elements.");
    }
  });

export const checkDualView = (
  answer: (A: View<f64, 2>, x: DualView, Ax: DualView, j: number, value: number) => Promise<void>,
): Promise<void> =>
  check(async () => {
    for (const { n, m, ...problem } of problems) {
      const [, A] = viewsOf({ n, m, ...problem });
      const [x, Ax] = [dualView("x", f64, [m]), dualView("Ax", f64, [n])];
      const expected = new Float64Array(n);
      for (const j of [3, m - 1, 0]) {
        await answer(A, x, Ax, j, problem.x[j]);
        for (let i = 0; i < n; i++) expected[i] += problem.A[i * m + j] * problem.x[j];
        same("Ax.host", Ax.host.data, expected);
      }
    }
  });

export const checkDeposit = (answer: (cells: View<i32, 2>, mass: View, grid: View<f64, 2>) => void): Promise<void> =>
  check(async () => {
    const count = 301;
    for (const [n, m] of [
      [4, 4],
      [3, 7],
    ]) {
      const cells = noise(2 * count, n).map((value, k) => Math.floor(Math.abs(value) * (k % 2 ? m : n)));
      const mass = noise(count, m);
      const expected = new Float64Array(n * m);
      for (let p = 0; p < count; p++) expected[cells[2 * p] * m + cells[2 * p + 1]] += mass[p];
      const grid = view("grid", f64, [n, m]);
      answer(viewFrom("cells", i32, cells, { extents: [count, 2] }), viewFrom("mass", f64, mass), grid);
      same("grid", await toArray(grid), expected);
    }
  });

export const checkCommonest = (answer: (ids: View<i32>) => Promise<number>): Promise<void> =>
  check(async () => {
    for (const count of [40, 333]) {
      const ids = noise(count, 5).map((value) => 1_000_003 * Math.round(value * count));
      const expected = ids[count - 3];
      for (let k = 0; k < count; k += 5) ids[k] = expected;
      same("The commonest id", await answer(viewFrom("ids", i32, ids)), expected);
    }
  });

export const checkTrace = (answer: (A: View<f64, 2>, samples: number) => Promise<number>): Promise<void> =>
  check(async () => {
    const [n, samples] = [6, 500];
    const entries = noise(n * n, 4).map((value, k) => (k % (n + 1) === 0 ? 3 * value : 0.4 + 0.2 * value));
    const trace = entries.reduce((sum, value, k) => (k % (n + 1) === 0 ? sum + value : sum), 0);
    const A = viewFrom("A", f64, entries, { extents: [n, n] });
    const [first, second] = [await answer(A, samples), await answer(A, samples)];
    // One sample's variance is about 10, so this is five standard errors.
    for (const estimate of [first, second]) {
      demand(Math.abs(estimate - trace) < 0.7, `The estimate is ${estimate}, far from the trace, ${trace}.`);
    }
    demand(first !== second, "Two calls gave the very same estimate. Advance the pool after each kernel.");
  });
