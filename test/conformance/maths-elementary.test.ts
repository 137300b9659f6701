// Every transcendental of Math, and `%`, within its bound on every space.
import { f32, f64, parallelFor, rangePolicy, view, viewFrom } from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, onSpaces, spaceNames, tabulate } from "../support/index.js";
import { argumentsFor, awkwardDoubles, type Pair, specialPairs } from "./maths-support/arguments.js";
import { hostFunction, judge, type Precision, roundTo } from "./maths-support/oracle.js";

const names = [
  ...["exp", "expm1", "log", "log1p", "log2", "log10", "cbrt", "pow", "hypot", "atan2"],
  ...["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"],
];
const bounds = { f32: 4, f64: 2 };
const samples = Number(process.env.GRANUM_MATHS_SAMPLES ?? 300);
/** The f64 that is closest to a multiple of pi / 2, and the edges of the quick reductions. */
const hardAngles = [6381956970095103 * 2 ** 797, 1e22, 6399.9, 6400.1, 1599999.9, 1600000.1, 3.4e38];

async function apply(fn, precision: Precision, pairs: readonly Pair[], options = {}) {
  const dtype = precision === "f32" ? f32 : f64;
  const [x, y] = [0, 1].map((side) =>
    viewFrom(
      "argument",
      dtype,
      pairs.map((pair) => pair[side]),
    ),
  );
  const out = view("result", dtype, [pairs.length]);
  parallelFor("apply", rangePolicy(0, pairs.length, options), (i) => {
    out[i] = fn(x[i], y[i]);
  });
  return elementsOf(out);
}

const callerOf = (name: string) => {
  const fn = hostFunction(name) as (x: number, y?: number) => number;
  return fn.length === 2 ? fn : (x: number) => fn(x);
};

// The oracle is slow, so all spaces share its answers.
const judged = new Map();
function casesFor(name: string, precision: Precision) {
  const key = `${name} ${precision}`;
  if (!judged.has(key)) {
    const hard = hardAngles.map((x): Pair => [roundTo(precision, x), 0]);
    const pairs = [...argumentsFor(name, precision, samples), ...specialPairs, ...hard];
    judged.set(key, { pairs, judges: pairs.map(([x, y]) => judge(name, precision, x, y)) });
  }
  return judged.get(key);
}

// Debug runs the host's own Math.
onSpaces(
  spaceNames.filter((name) => name !== "debug"),
  "elementary functions",
  (space) => {
    for (const precision of ["f64", "f32"] as const) {
      const mayFlush = (...values: number[]) =>
        space.name === "webgpu" && precision === "f32" && values.some((x) => x !== 0 && Math.abs(x) < 2 ** -126);

      it.each(names)(`keeps %s within ${bounds[precision]} ulp in ${precision}`, async (name) => {
        const { pairs, judges } = casesFor(name, precision);
        const results = await apply(callerOf(name), precision, pairs);
        let worst = { error: -1, at: "" };
        for (const [k, [x, y]] of pairs.entries()) {
          const error = mayFlush(x, y, hostFunction(name)(x, y)) ? 0 : judges[k](results[k]);
          if (error > worst.error) worst = { error, at: `${name}(${x}, ${y}) gave ${results[k]}` };
        }
        if (process.env.GRANUM_MATHS_SAMPLES) console.log(space.name, precision, worst.error.toFixed(2), worst.at);
        expect(worst.error, worst.at).toBeLessThanOrEqual(bounds[precision]);
      });

      it(`keeps its digits at each multiple of pi / 2 in ${precision}`, async () => {
        const stride = precision === "f32" ? 1 : 251;
        const pairs = tabulate(4200, (k): Pair => [roundTo(precision, ((k * stride + 1) * Math.PI) / 2), 0]);
        const results = await apply(callerOf("tan"), precision, pairs);
        // The host's tangent is itself within 1 ulp, and a relative error of epsilon is at least that.
        const errors = pairs.map(([x], k) => Math.abs(results[k] / Math.tan(x) - 1));
        expect(Math.max(...errors)).toBeLessThanOrEqual(2 * (precision === "f32" ? 2 ** -23 : 2 ** -52));
      });

      it(`gives exact remainders in ${precision}`, async () => {
        const doubles = awkwardDoubles(2 * samples, 7);
        const pairs = [
          ...tabulate(samples, (k) => [doubles[2 * k], doubles[2 * k + 1]]),
          ...argumentsFor("hypot", precision, samples).map(([x, y], k) => [x * 2 ** (k % 60), y]),
          ...tabulate(100, (k) => [(k - 50) * 3.5, 7]),
          ...specialPairs,
          ...[Number.MAX_VALUE, -1e300, 2 ** 1023, 3e-310].flatMap((x) =>
            [Number.MIN_VALUE, 7 * Number.MIN_VALUE, -3e-308, 0.1, 1e308].map((y) => [x, y]),
          ),
        ]
          .map(([x, y]): Pair => [roundTo(precision, x), roundTo(precision, y)])
          .filter(([x, y]) => !mayFlush(x, y, x % y));
        expect(await apply((x, y) => x % y, precision, pairs)).toEqual(pairs.map(([x, y]) => x % y));
      });

      it(`gives exact results where they exist in ${precision}`, async () => {
        const powers = [2, 3, 10, -7, 0.5].flatMap((base) => tabulate(9, (n): Pair => [base, n]));
        const product = ([base, n]: Pair) => tabulate(n, () => base).reduce((a, b) => a * b, 1);
        expect(await apply(Math.pow, precision, powers)).toEqual(powers.map(product));
        const counts = tabulate(10, (n) => n + 1);
        const undo = (name: string, forward: (n: number) => number) =>
          apply(
            callerOf(name),
            precision,
            counts.map((n): Pair => [forward(n), 0]),
          );
        expect(await undo("log2", (n) => 1 << n)).toEqual(counts);
        expect(await undo("log10", (n) => Number(`1e${n}`))).toEqual(counts);
        expect(await undo("cbrt", (n) => n * n * n)).toEqual(counts);
      });

      it(`stays close under fastMath in ${precision}`, async () => {
        const pairs = tabulate(200, (k): Pair => [Math.fround(0.1 + k / 37), Math.fround(k / 61 - 1.5)]);
        const fn = (x: number, y: number) => Math.exp(y) + Math.log(x) ** 2 + Math.sin(x) + x ** y + 2;
        const results = await apply(fn, precision, pairs, { fastMath: true });
        const errors = pairs.map(([x, y], k) => Math.abs(results[k] / fn(x, y) - 1));
        expect(Math.max(...errors)).toBeLessThan(precision === "f32" ? 1e-5 : 1e-14);
      });
    }
  },
);
