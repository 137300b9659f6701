// The checks of lesson 1.
import { type f64, i32, toArray, type View, view } from "@granum/core";
import { check, demand, same } from "../support/check.js";
import { plainYAx, problems, viewsOf } from "../support/data.js";
import { watch } from "../support/watch.js";

export const checkOuterProduct = (answer: (y: View, A: View<f64, 2>, x: View) => void): Promise<void> =>
  check(async () => {
    for (const problem of problems) {
      const [y, A, x] = viewsOf(problem);
      const { kernels } = await watch(() => answer(y, A, x));
      const expected = problem.A.map((a, k) => a + problem.y[Math.floor(k / problem.m)] * problem.x[k % problem.m]);
      same("A", await toArray(A), expected);
      demand(kernels.length === 1, `A is right, but it took ${kernels.length} kernels. Use one parallelFor.`);
    }
  });

export const checkYAx = (answer: (y: View, A: View<f64, 2>, x: View) => Promise<number>): Promise<void> =>
  check(async () => {
    for (const problem of problems) {
      const views = viewsOf(problem);
      const { result, kernels } = await watch(() => answer(...views));
      same("y^T A x", result, plainYAx(problem));
      demand(kernels.length === 1, `The sum is right, but it took ${kernels.length} kernels. Use one parallelReduce.`);
    }
  });

export const checkSelect = (answer: (x: View, limit: number, chosen: View<i32>) => Promise<number>): Promise<void> =>
  check(async () => {
    for (const [k, problem] of problems.entries()) {
      const [, , x] = viewsOf(problem);
      const limit = 0.3 * (k - 1);
      const chosen = view("chosen", i32, [x.size]);
      const expected = [...problem.x.keys()].filter((i) => problem.x[i] > limit);
      same("The count", await answer(x, limit, chosen), expected.length);
      same("chosen", await toArray(chosen.subview([0, expected.length])), expected);
    }
  });
