// The checks of lesson 4.
import { f64, toArray, type View, view, viewFrom } from "@granum/core";
import { check, demand, same } from "../support/check.js";
import { noise, plainYAx, problems, viewsOf } from "../support/data.js";
import { watch } from "../support/watch.js";

export const checkTeams = (answer: (y: View, A: View<f64, 2>, x: View) => Promise<number>): Promise<void> =>
  check(async () => {
    for (const problem of problems) {
      const views = viewsOf(problem);
      const { result, kernels } = await watch(() => answer(...views));
      same("y^T A x", result, plainYAx(problem));
      const nested = kernels.some(({ ir }) => /\bleague\b.*\bteam\b/s.test(ir));
      demand(nested, "The sum is right, but one thread still walks each row. Use teamPolicy and team.parallelReduce.");
    }
  });

export const checkScratch = (
  answer: (y: View<f64, 2>, A: View<f64, 3>, x: View<f64, 2>) => Promise<number>,
): Promise<void> =>
  check(async () => {
    for (const [count, n, m] of [
      [3, 9, 9],
      [5, 21, 13],
    ]) {
      const batch = Array.from({ length: count }, (_, e) => ({
        n,
        m,
        A: noise(n * m, 3 * e + 1),
        x: noise(m, 3 * e + 2),
        y: noise(n, 3 * e + 3),
      }));
      const stacked = (name: "A" | "x" | "y"): number[] => batch.flatMap((problem) => [...problem[name]]);
      const y = viewFrom("y", f64, stacked("y"), { extents: [count, n] });
      const A = viewFrom("A", f64, stacked("A"), { extents: [count, n, m] });
      const x = viewFrom("x", f64, stacked("x"), { extents: [count, m] });
      const { result, kernels } = await watch(() => answer(y, A, x));
      const expected = batch.reduce((sum, problem) => sum + plainYAx(problem), 0);
      same("The sum of y^T A x", result, expected);
      const cached = kernels.some(({ ir }) => /\bscratch\b/.test(ir));
      demand(cached, "The sum is right, but every row still reads x from the view. Keep it in team.scratch.");
    }
  });

export const checkMedians = (answer: (A: View<f64, 2>, medians: View) => void): Promise<void> =>
  check(async () => {
    for (const [n, m] of [
      [9, 9],
      [60, 7],
    ]) {
      const entries = noise(n * m, 6);
      const A = viewFrom("A", f64, entries, { extents: [n, m] });
      const medians = view("medians", f64, [n]);
      answer(A, medians);
      const expected = Array.from({ length: n }, (_, i) => entries.slice(i * m, (i + 1) * m).sort()[m >> 1]);
      same("medians", await toArray(medians), expected);
      same("A, which must not change,", await toArray(A), entries);
    }
  });
