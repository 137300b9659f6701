// Copies a host matrix to the default space, laid out for a kernel in which each iteration walks one row or column.
import { deepCopy, defaultSpace, f64, type View, view } from "@granum/core";
import { checkLayouts } from "../checks.js";

function copyFor(A: View<f64, 2>, walk: "rows" | "columns"): View<f64, 2> {
  const [forRows, forColumns] = defaultSpace().capabilities.gpu
    ? (["left", "right"] as const)
    : (["right", "left"] as const);
  const copy = view("copy", f64, A.extents, { layout: walk === "rows" ? forRows : forColumns });
  deepCopy(copy, A);
  return copy;
}

await checkLayouts(copyFor);
