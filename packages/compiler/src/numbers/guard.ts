// The launch guard: tells whether a variant is right for some launch values. It runs at every launch, so it makes no garbage.
import { type Comparison, compute, Formula, type Limit } from "./limits.js";

export type Guard = (values: Float64Array) => boolean;

/** Whether a captured number counts as whole. */
export const isWholeCapture = (value: number): boolean => Number.isSafeInteger(value) && !Object.is(value, -0);

/** The limits that the comparisons need, each after its operands. */
function neededLimits(comparisons: readonly Comparison[]): Limit[] {
  const needed = new Set(comparisons.flatMap(({ a, b }) => [a, b]));
  for (const { a, b } of needed) if (a && b) needed.add(a).add(b);
  return [...needed].sort((x, y) => x.id - y.id);
}

/** `wholeness` says of some slots whether they must be whole or must not. */
export function buildGuard(comparisons: readonly Comparison[], wholeness: ReadonlyMap<number, boolean>): Guard {
  const limits = neededLimits(comparisons);
  const places = new Map(limits.map((limit, place) => [limit, place]));
  const placeOf = (limit: Limit | undefined): number => places.get(limit as Limit) as number;
  const registers = Float64Array.from(limits.map((limit) => limit.value));
  const inputs = Int32Array.from(
    limits.flatMap((limit, place) => (limit.formula === Formula.Slot ? [place, limit.slot as number] : [])),
  );
  const steps = Int32Array.from(
    limits.flatMap((limit, place) => (limit.a ? [place, limit.formula, placeOf(limit.a), placeOf(limit.b)] : [])),
  );
  const tests = Int32Array.from(comparisons.flatMap(({ a, b, holds }) => [placeOf(a), placeOf(b), Number(holds)]));
  const classes = Int32Array.from([...wholeness].flatMap(([slot, whole]) => [slot, Number(whole)]));
  let verdict = true;

  function judge(): boolean {
    for (let k = 0; k < steps.length; k += 4) {
      registers[steps[k]] = compute(steps[k + 1], registers[steps[k + 2]], registers[steps[k + 3]]);
    }
    for (let k = 0; k < tests.length; k += 3) {
      if (registers[tests[k]] <= registers[tests[k + 1]] !== (tests[k + 2] === 1)) return false;
    }
    return true;
  }

  return (values) => {
    for (let k = 0; k < classes.length; k += 2) {
      if (isWholeCapture(values[classes[k]]) !== (classes[k + 1] === 1)) return false;
    }
    let changed = false;
    for (let k = 0; k < inputs.length; k += 2) {
      const value = values[inputs[k + 1]];
      if (registers[inputs[k]] !== value) {
        registers[inputs[k]] = value;
        changed = true;
      }
    }
    if (changed) verdict = judge();
    return verdict;
  };
}
