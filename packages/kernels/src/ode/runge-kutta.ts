// Explicit Runge-Kutta integration of one system by one thread.
import { controlFor, firstStepFor, leastStep, type OdeOptions, type OdeResult, type Rates } from "./problem.js";
import { copyInto, localCopy, meanNorm, type State } from "./small-systems.js";
import { type RungeKuttaMethod, type Tableau, tableauOf } from "./tableaus.js";

/** Options of {@link rungeKutta}. */
export interface RungeKuttaOptions extends OdeOptions {
  /** Default: "dormand-prince". */
  method?: RungeKuttaMethod;
  /** Takes this many equal steps, with no control of the error. */
  steps?: number;
}

function weighted(weights: readonly number[], slopes: readonly Float64Array[], k: number): number {
  "use kernel";
  return weights.reduce((sum, weight, s) => (weight === 0 ? sum : sum + weight * slopes[s][k]), 0);
}

/** Sets `next` to the state after a step of `h`, and gives the rates at its stages. */
function step(
  { stages, weights }: Tableau,
  rates: Rates,
  t: number,
  h: number,
  y: Float64Array,
  next: Float64Array,
): Float64Array[] {
  "use kernel";
  const slopes = stages.map(() => new Float64Array(y.length));
  const advance = (row: readonly number[]): void => {
    for (let k = 0; k < y.length; k++) next[k] = y[k] + h * weighted(row, slopes, k);
  };
  stages.map((row, s) => {
    advance(row);
    return rates(t + h * row.reduce((sum, weight) => sum + weight, 0), next, slopes[s]);
  });
  advance(weights);
  return slopes;
}

function fixed(tableau: Tableau, rates: Rates, y: Float64Array, start: number, end: number, count: number): OdeResult {
  "use kernel";
  if (!(count >= 1 && count === (count | 0)))
    throw new Error(`rungeKutta gets ${count} steps. Give a whole number from 1.`);
  const next = new Float64Array(y.length);
  const h = (end - start) / count;
  for (let steps = 0; steps < count; steps++) {
    const time = start + steps * h;
    step(tableau, rates, time, h, y, next);
    for (const value of next) if (!Number.isFinite(value)) return { success: false, time, steps: steps + 1 };
    copyInto(y, next);
  }
  return { success: true, time: end, steps: count };
}

function adaptive(
  tableau: Tableau,
  rates: Rates,
  y: Float64Array,
  start: number,
  end: number,
  options: OdeOptions,
): OdeResult {
  "use kernel";
  const { weights, other } = tableau;
  if (!other)
    throw new Error('This Runge-Kutta method cannot choose its steps. Give `steps`, or use "dormand-prince".');
  const gaps = weights.map((weight, s) => weight - other.weights[s]);
  const control = controlFor(options);
  const next = new Float64Array(y.length);
  rates(start, y, next);
  let length = Math.max(firstStepFor(options, control, y, next, end - start), 4 * leastStep(start));
  let time = start;
  let steps = 0;
  while (time !== end && steps < control.maxSteps && length > leastStep(time)) {
    const reached = length >= Math.abs(end - time) ? end : time + (end > time ? length : -length);
    const h = reached - time;
    const slopes = step(tableau, rates, time, h, y, next);
    const error = meanNorm(
      y.length,
      (k) => (h * weighted(gaps, slopes, k)) / control.allowed(Math.max(Math.abs(y[k]), Math.abs(next[k]))),
    );
    steps++;
    let isFine = error <= 1;
    for (const value of next) isFine &&= Number.isFinite(value);
    if (isFine) {
      time = reached;
      copyInto(y, next);
    }
    // A step that gave NaN may just have been too long.
    length =
      Math.abs(h) * (Number.isFinite(error) ? Math.min(5, Math.max(0.2, 0.9 * error ** (-1 / other.power))) : 0.2);
  }
  return { success: time === end, time, steps };
}

/** In a kernel: advances `y` from time `start` to `end`, which may be earlier. */
export function rungeKutta(
  rates: Rates,
  y: State,
  start: number,
  end: number,
  options: RungeKuttaOptions = {},
): OdeResult {
  "use kernel";
  const { method = "dormand-prince", steps } = options;
  const tableau = tableauOf(method);
  const state = localCopy(y);
  const result =
    steps === undefined
      ? adaptive(tableau, rates, state, start, end, options)
      : fixed(tableau, rates, state, start, end, steps);
  copyInto(y, state);
  return result;
}
