// The checks of lesson 6.
import { f64, HostSpace, toArray, type View, view, viewFrom } from "@granum/core";
import type { ForeignLibrary } from "@granum/interop/foreign";
import { type CartesianGrid, type Communicator, cartesianGrid, type RemoteView, remoteView } from "@granum/mpi";
import { buildFortran } from "../../examples/fortran/build.js";
import { check, same } from "../support/check.js";
import { noise, plainAx, plainYAx, problems, shapes } from "../support/data.js";
import { checkOnRanks, judgeTogether } from "./ranks.js";

/** A matrix in row-major order. */
const tabulate = (rows: number, columns: number, entry: (i: number, j: number) => number): number[] =>
  Array.from({ length: rows * columns }, (_, k) => entry(Math.floor(k / columns), k % columns));

export const checkRows = (
  answer: (world: Communicator, y: View, A: View<f64, 2>, x: View) => Promise<number>,
): Promise<void> =>
  checkOnRanks(async (world) => {
    const mine = (count: number): number[] => [0, 1].map((k) => Math.floor(((world.rank + k) * count) / world.size));
    for (const problem of problems) {
      const { n, m } = problem;
      const [begin, end] = mine(n);
      const y = viewFrom("y", f64, problem.y.slice(begin, end));
      const A = viewFrom("A", f64, problem.A.slice(begin * m, end * m), { extents: [end - begin, m] });
      const result = await answer(world, y, A, viewFrom("x", f64, problem.x.slice(...mine(m))));
      await judgeTogether(world, () => same("y^T A x", result, plainYAx(problem)));
    }
  });

export const checkHalo = (
  answer: (grid: CartesianGrid, u: View<f64, 2>, next: View<f64, 2>) => Promise<void>,
): Promise<void> =>
  checkOnRanks(async (world) => {
    const grid = await cartesianGrid(world, [0, 0], { periodic: true });
    for (const [rows, columns] of shapes.map((shape) => shape.map((count, d) => count + 2 * grid.extents[d]))) {
      const whole = noise(rows * columns, 4);
      const { begin, extents } = grid.block([rows, columns]);
      const [n, m] = extents;
      const at = (i: number, j: number): number =>
        whole[((begin[0] + i + rows) % rows) * columns + ((begin[1] + j + columns) % columns)];
      const owned = tabulate(n + 2, m + 2, (i, j) => (i % (n + 1) && j % (m + 1) ? at(i - 1, j - 1) : 0));
      const next = view("next", f64, [n + 2, m + 2]);
      await answer(grid, viewFrom("u", f64, owned, { extents: [n + 2, m + 2] }), next);
      const got = await toArray(next.subview([1, n + 1], [1, m + 1]));
      const expected = tabulate(n, m, (i, j) => (at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1)) / 4);
      await judgeTogether(world, () => same(`rank ${world.rank}'s cells of next`, got, expected));
    }
    await grid.free();
  });

export const checkTranspose = (
  answer: (A: RemoteView<f64, 2>, B: RemoteView<f64, 2>) => Promise<void>,
): Promise<void> =>
  checkOnRanks(async (world) => {
    for (const { n, m, A: entries } of problems) {
      const [A, B] = [await remoteView(world, "A", f64, [n, m]), await remoteView(world, "B", f64, [m, n])];
      if (world.rank === 0) await A.write(viewFrom("A", f64, entries, { extents: [n, m] }), [0, 0]);
      await A.fence();
      await answer(A, B);
      const whole = view("B", f64, [m, n], { space: HostSpace });
      await B.read(whole, [0, 0]);
      const expected = tabulate(m, n, (j, i) => entries[i * m + j]);
      await judgeTogether(world, () => same("B", whole.data, expected));
      for (const each of [A, B]) await each.free();
    }
  });

export function checkFortran(
  answer: (library: ForeignLibrary, A: View<f64, 2>, x: View, Ax: View) => Promise<void>,
): Promise<void> {
  const library = buildFortran(new URL("product.f90", import.meta.url));
  return check(async () => {
    for (const problem of problems) {
      const A = viewFrom("A", f64, problem.A, { extents: [problem.n, problem.m] });
      const Ax = view("Ax", f64, [problem.n], { space: HostSpace });
      await answer(library, A, viewFrom("x", f64, problem.x, { space: HostSpace }), Ax);
      same("A x", Ax.data, plainAx(problem));
    }
  });
}
