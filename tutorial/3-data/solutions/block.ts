// y^T A x for one block of A, with the parts of y and x that go with it.
import { type f64, parallelReduce, type View } from "@granum/core";
import { checkBlock } from "../checks.js";

type Span = [begin: number, end: number];

function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  return parallelReduce("yAx", A.extents, (i, j) => y[i] * A[i][j] * x[j]);
}

function blockYAx(y: View, A: View<f64, 2>, x: View, rows: Span, columns: Span): Promise<number> {
  return yAx(y.subview(rows), A.subview(rows, columns), x.subview(columns));
}

await checkBlock(blockYAx);
