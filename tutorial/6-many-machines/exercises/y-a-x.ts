// y^T A x, where each rank has some rows of y and A. The ranks' parts of x lie end to end.
import { f64, parallelReduce, type View, view } from "@granum/core";
import type { Communicator } from "@granum/mpi";
import { checkRows } from "../checks.js";

async function yAx(world: Communicator, y: View, A: View<f64, 2>, myPartOfX: View): Promise<number> {
  using x = view("whole x", f64, [A.extent(1)]);
  // TODO: every row needs all of x. Gather the parts on every rank.
  const mine = await parallelReduce("yAx", A.extents, (i, j) => y[i] * A[i][j] * x[j]);
  // TODO: this is the sum over one rank's rows. Give every rank the total.
  return mine;
}

await checkRows(yAx);
