// The inner product of two vectors.
import { parallelReduce, rangePolicy, type View } from "@granum/core";
import { requireAlike, requireView } from "../common/checks.js";
import type { Real, RoutineOptions } from "../common/types.js";

/** The sum of `x[i] * y[i]`, left in a rank-0 view with no round trip to the host. */
export function dot<D extends Real>(x: View<D>, y: View<D>, options: RoutineOptions & { into: View<D, 0> }): void;
/** The sum of `x[i] * y[i]`. */
export function dot<D extends Real>(x: View<D>, y: View<D>, options?: RoutineOptions): Promise<number>;
export function dot(
  x: View<Real>,
  y: View<Real>,
  options: RoutineOptions & { into?: View<Real, 0> } = {},
): Promise<number> | undefined {
  requireAlike("dot", x, y);
  const { space = x.space, label = "dot", into } = options;
  const range = rangePolicy(0, x.size, { space });
  const product = (i: number): number => x[i] * y[i];
  if (!into) return parallelReduce(label, range, product);
  requireView("dot", "into", into, 0, x.dtype);
  parallelReduce(label, range, product, { into });
  return undefined;
}
