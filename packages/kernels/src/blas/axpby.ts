// y = alpha x + beta y.
import { parallelFor, rangePolicy, type View } from "@granum/core";
import { requireAlike, requireSameOrSeparate } from "../common/checks.js";
import { scalarReader } from "../common/scalar.js";
import type { Real, RoutineOptions, Scalar } from "../common/types.js";

/** Sets `y` to `alpha * x + beta * y`. Where `beta` is 0 the old `y` is not used, so it may hold NaN. */
export function axpby<D extends Real>(
  alpha: Scalar<D>,
  x: View<D>,
  beta: Scalar<D>,
  y: View<D>,
  options: RoutineOptions = {},
): void {
  requireAlike("axpby", x, y);
  requireSameOrSeparate("axpby", x, y);
  const a = scalarReader("axpby", "alpha", alpha, x.dtype);
  const b = scalarReader("axpby", "beta", beta, x.dtype);
  const { space = y.space, label = "axpby" } = options;
  parallelFor(label, rangePolicy(0, y.size, { space }), (i) => {
    y[i] = b() === 0 ? a() * x[i] : a() * x[i] + b() * y[i];
  });
}
