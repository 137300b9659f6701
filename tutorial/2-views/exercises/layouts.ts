// Copies a host matrix to the default space, laid out for a kernel in which each iteration walks one row or column.
import { deepCopy, defaultSpace, f64, type View, view } from "@granum/core";
import { checkLayouts } from "../checks.js";

function copyFor(A: View<f64, 2>, walk: "rows" | "columns"): View<f64, 2> {
  // TODO: the default layout suits a walk along rows. Choose by `walk` and by defaultSpace().capabilities.gpu.
  const copy = view("copy", f64, A.extents);
  deepCopy(copy, A);
  return copy;
}

await checkLayouts(copyFor);
