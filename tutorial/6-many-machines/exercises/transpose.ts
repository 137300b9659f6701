// Makes B the transpose of A. Each rank owns some rows of each.
import { f64, view } from "@granum/core";
import type { RemoteView } from "@granum/mpi";
import { checkTranspose } from "../checks.js";

async function transpose(A: RemoteView<f64, 2>, B: RemoteView<f64, 2>): Promise<void> {
  const [begin, end] = B.rangeOf();
  using columns = view("columns", f64, [A.extents[0], end - begin]);
  // TODO: this rank's rows of B are some columns of A, which cross every rank. Read them, and write them to B.
  await B.fence();
}

await checkTranspose(transpose);
