// What the preconditioners share.
import type { DType, f64, View } from "@granum/core";
import { type Field, requireSameOrSeparate, requireVector } from "../../common/index.js";
import type { SparseMatrix } from "../crs-matrix.js";
import type { Resource } from "../resource.js";

/** A cheap approximation M of a matrix. */
export interface Preconditioner<D extends DType = f64> {
  /** Sets `z` to the solution of `M z = r`. */
  apply(r: View<D>, z: View<D>): void | Promise<void>;
  /** Present where `apply` only multiplies each element by this. A solver then folds it into its own kernels. */
  readonly scaling?: View<D>;
}

/** A preconditioner that Granum made. It never waits for the space. */
export interface OwnedPreconditioner<D extends DType = f64> extends Preconditioner<D>, Resource {
  apply(r: View<D>, z: View<D>): void;
}

/** Checks an input and then an output, by name, with one element for each row. They may be the same view. */
export function requireSystemVectors<D extends Field>(
  routine: string,
  { dtype, rows }: SparseMatrix<D>,
  vectors: Record<string, View<D>>,
): void {
  for (const [name, vector] of Object.entries(vectors)) {
    requireVector(routine, name, vector, { dtype, size: rows, reason: "one for each row of A" });
  }
  const [input, output] = Object.values(vectors);
  requireSameOrSeparate(routine, input, output);
}
