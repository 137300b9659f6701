// The checks of lesson 2.
import { defaultSpace, type f64, HostSpace, toArray, type View } from "@granum/core";
import { check, demand, same } from "../support/check.js";
import { type Problem, plainAx, plainYAx, problems, viewsOf } from "../support/data.js";

export const checkMirrors = (answer: (problem: Problem) => Promise<{ Ax: number[]; yAx: number }>): Promise<void> =>
  check(async () => {
    for (const problem of problems) {
      const { Ax, yAx } = await answer(problem);
      same("y^T A x", yAx, plainYAx(problem));
      same("A x", Ax, plainAx(problem));
    }
  });

export const checkLayouts = (answer: (A: View<f64, 2>, walk: "rows" | "columns") => View<f64, 2>): Promise<void> =>
  check(async () => {
    const { memory, capabilities } = defaultSpace();
    const { gpu } = capabilities;
    for (const problem of problems) {
      for (const walk of ["rows", "columns"] as const) {
        const [, A] = viewsOf(problem, { space: HostSpace });
        const result = answer(A, walk);
        same("the copy", await toArray(result), problem.A);
        demand(result.memory === memory, `The copy is in ${result.memory.name}, which the kernels cannot reach.`);
        const best = (walk === "rows") === gpu ? "left" : "right";
        const reason = gpu ? "neighbouring threads should read neighbours" : "a thread should read one after another";
        demand(result.layout === best, `For a walk along ${walk}, "${result.layout}" is slow here: ${reason}.`);
      }
    }
  });
