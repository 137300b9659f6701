// Makes B the transpose of A. Each rank owns some rows of each.
import { f64, view } from "@granum/core";
import type { RemoteView } from "@granum/mpi";
import { checkTranspose } from "../checks.js";

async function transpose(A: RemoteView<f64, 2>, B: RemoteView<f64, 2>): Promise<void> {
  const [begin, end] = B.rangeOf();
  using columns = view("columns", f64, [A.extents[0], end - begin]);
  await A.read(columns, [0, begin]);
  await B.write(columns.transpose(), [begin, 0]);
  await B.fence();
}

await checkTranspose(transpose);
