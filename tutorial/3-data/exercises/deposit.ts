// Adds each particle's mass to its cell of a grid. Row p of `cells` holds particle p's row and column.
import { scatterView } from "@granum/containers";
import { type f64, type i32, parallelFor, type View } from "@granum/core";
import { checkDeposit } from "../checks.js";

function deposit(cells: View<i32, 2>, mass: View, grid: View<f64, 2>): void {
  // TODO: two particles may share a cell, so this is a race. Mend it with grid.atomicAdd, and then with a scatterView.
  parallelFor("deposit", mass.size, (p) => {
    grid[cells[p][0]][cells[p][1]] += mass[p];
  });
}

await checkDeposit(deposit);
