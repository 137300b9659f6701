// y^T A x for one block of A, with the parts of y and x that go with it.
import { type f64, parallelReduce, type View } from "@granum/core";
import { checkBlock } from "../checks.js";

type Span = [begin: number, end: number];

function yAx(y: View, A: View<f64, 2>, x: View): Promise<number> {
  // TODO: reduce over both of A's extents at once, with a body that takes (i, j) and has no loop.
  return parallelReduce("yAx", y.size, (i) => y[i]);
}

function blockYAx(y: View, A: View<f64, 2>, x: View, rows: Span, columns: Span): Promise<number> {
  // TODO: pass subviews.
  return yAx(y, A, x);
}

await checkBlock(blockYAx);
