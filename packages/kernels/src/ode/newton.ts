// Newton's method for one small nonlinear system, by one thread.
import { isSinglePrecision } from "@granum/core";
import { copyInto, differentiate, factor, localCopy, type State, solve } from "./small-systems.js";

/** Options of {@link newton}. */
export interface NewtonOptions {
  /** Bounds the largest residual. Default: 1e-10, and 1e-5 in f32. */
  tolerance?: number;
  /** Default: 50. */
  maxIterations?: number;
  /** Sets `jacobian[i * n + j]` to the derivative of residual i by unknown j; it starts as zeros. Default: by differences. */
  jacobian?: (x: Float64Array, jacobian: Float64Array) => void;
}

/** How {@link newton} ended. */
export interface NewtonResult {
  /** False if the iterations ran out, the Jacobian was singular, or no step made the residuals smaller. */
  readonly converged: boolean;
  readonly iterations: number;
  /** The largest residual at `x`. */
  readonly residual: number;
}

function largest(values: Float64Array): number {
  "use kernel";
  let size = 0;
  for (const value of values) size = Math.max(size, Math.abs(value));
  return size;
}

/** In a kernel: moves `x` to where `f` sets all residuals to 0. A step that does not help is halved, up to 30 times. */
export function newton(
  f: (x: Float64Array, residuals: Float64Array) => void,
  x: State,
  options: NewtonOptions = {},
): NewtonResult {
  "use kernel";
  const { tolerance = isSinglePrecision() ? 1e-5 : 1e-10, maxIterations = 50 } = options;
  const point = localCopy(x);
  const n = point.length;
  const [residuals, step, trial] = [0, 1, 2].map(() => new Float64Array(n));
  const [jacobian, pivots] = [new Float64Array(n * n), new Int32Array(n)];
  f(point, residuals);
  let residual = largest(residuals);
  let iterations = 0;
  let helps = true;
  while (helps && residual > tolerance && iterations < maxIterations) {
    if (options.jacobian) options.jacobian(point, jacobian.fill(0));
    else differentiate(f, point, 1, jacobian);
    if (!factor(jacobian, pivots)) break;
    copyInto(step, residuals);
    solve(jacobian, pivots, step);
    iterations++;
    helps = false;
    for (let halvings = 0; halvings <= 30 && !helps; halvings++) {
      for (let k = 0; k < n; k++) trial[k] = point[k] - step[k] / (1 << halvings);
      f(trial, residuals);
      helps = largest(residuals) < residual;
    }
    if (helps) {
      residual = largest(residuals);
      copyInto(point, trial);
    }
  }
  copyInto(x, point);
  return { converged: residual <= tolerance, iterations, residual };
}
