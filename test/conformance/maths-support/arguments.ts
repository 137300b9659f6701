// Arguments that reach every path of the elementary functions and of software f64.
import { seeded, tabulate } from "../../support/data.js";
import { type Precision, roundTo } from "./oracle.js";

export type Pair = [x: number, y: number];

export const specialValues: readonly number[] = [0, -0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, Infinity, -Infinity, NaN];
export const specialPairs: readonly Pair[] = specialValues.flatMap((x) => specialValues.map((y): Pair => [x, y]));

/** `count` arguments for a function of Math, drawn in turn from the ranges where it is hardest. */
export function argumentsFor(name: string, precision: Precision, count: number, seed = 1): Pair[] {
  const random = seeded(seed);
  const single = precision === "f32";
  const between = (low: number, high: number): number => low + (high - low) * random();
  const sized = (low: number, high: number): number => (random() < 0.5 ? -1 : 1) * 2 ** between(low, high);
  const any = (): number => (single ? sized(-149, 127.99) : sized(-1074, 1023.99));
  const near = (centre: number): number => centre * (1 + sized(single ? -24 : -53, -1));
  const limit = single ? 104 : 746;
  const quarterTurns = (most: number): number => (Math.round(sized(0, most)) * Math.PI) / 2;
  const powerOf = (base: number): Pair => [base, between(-limit, limit) / Math.log(roundTo(precision, base))];
  const alike = (x: number): Pair => [x, x * sized(-3, 3)];

  const general = [any, () => between(-1, 1), () => sized(-30, 5), () => between(-4, 4)];
  const draws: [RegExp, (() => number | Pair)[]][] = [
    [/^(exp|expm1|sinh|cosh|tanh)$/, [...general, () => between(-limit, limit), () => between(-40, 40)]],
    [/^log(2|10)?$/, [() => Math.abs(any()), () => near(1), () => between(0.5, 3), () => near(Math.SQRT1_2)]],
    [/^(sin|cos|tan)$/, [...general, () => sized(5, 34), () => quarterTurns(12), () => quarterTurns(30)]],
    [/^(log1p|asin|acos|atanh)$/, [...general, () => near(1), () => near(-1), () => near(0.5)]],
    [/^acosh$/, [() => Math.abs(any()), () => near(1), () => between(1, 3), () => 2 ** between(0, 34)]],
    [/^(atan2|hypot)$/, [() => [any(), any()], () => alike(any()), () => alike(between(-4, 4))]],
    [
      /^pow$/,
      [
        () => powerOf(Math.abs(any())),
        () => powerOf(near(1)),
        () => powerOf(between(0.6, 1.6)),
        () => [between(-9, 9), Math.round(between(-40, 40))],
        () => [between(0, 9), between(-3, 3)],
        () => [any(), any()],
      ],
    ],
  ];
  const ranges = draws.find(([names]) => names.test(name))?.[1] ?? general;
  return tabulate(count, (k): Pair => {
    const [x, y = 0] = [ranges[k % ranges.length]()].flat();
    return [roundTo(precision, x), roundTo(precision, y)];
  });
}

/** Doubles with long runs of equal bits, at the ends of the exponent's range and at exponents close to each other. */
export function awkwardDoubles(count: number, seed: number): Float64Array {
  const random = seeded(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const word = (): number => {
    const kind = below(7);
    return kind < 2 ? -kind : kind === 2 ? 1 << below(32) : kind === 3 ? -1 << below(32) : below(2 ** 32);
  };
  const ends = [0, 0, 1, 2, 2045, 2046, 2047];
  const exponents = [
    () => ends[below(ends.length)],
    () => below(2048),
    () => 1023 + below(140) - 70,
    () => 1021 + below(5),
    () => 1021 + below(5),
    () => (below(2) ? 512 : 1534) + below(7) - 3,
    () => (below(2) ? 885 : 1150) + below(31) - 15,
  ];
  const words = new Uint32Array(2 * count);
  for (let k = 0; k < count; k++) {
    words[2 * k] = word();
    words[2 * k + 1] = (below(2) << 31) | (exponents[below(exponents.length)]() << 20) | (word() & 0xfffff);
  }
  return new Float64Array(words.buffer);
}
