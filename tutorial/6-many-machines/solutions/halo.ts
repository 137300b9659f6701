// Sets each cell of next to the mean of its four neighbours in u. Both views have a border of ghost cells.
import { type f64, mdRangePolicy, parallelFor, type View } from "@granum/core";
import { type CartesianGrid, exchangeHalo } from "@granum/mpi";
import { checkHalo } from "../checks.js";

async function step(grid: CartesianGrid, u: View<f64, 2>, next: View<f64, 2>): Promise<void> {
  const [n, m] = [u.extent(0) - 2, u.extent(1) - 2];
  const relax = (begin: [number, number], end: [number, number]): void =>
    parallelFor("relax", mdRangePolicy(begin, end), (i, j) => {
      next[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
    });
  await exchangeHalo(grid, u, { meanwhile: () => relax([2, 2], [n, m]) });
  for (const i of [1, n]) relax([i, 1], [i + 1, m + 1]);
  for (const j of [1, m]) relax([2, j], [n, j + 1]);
}

await checkHalo(step);
