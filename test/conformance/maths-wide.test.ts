// f64 and 64-bit integers give JavaScript's bits on every space, including where they are emulated.
import { bits, f32, f64, i32, i64, parallelFor, parallelReduce, teamPolicy, u64, view, viewFrom } from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, expectClose, onSpaces, randomReals, spaceNames, tabulate } from "../support/index.js";
import { awkwardDoubles } from "./maths-support/arguments.js";

function expectSame(actual: ArrayLike<unknown>, expected: (k: number) => unknown, describe: (k: number) => string) {
  for (let k = 0; k < actual.length; k++) {
    if (!Object.is(actual[k], expected(k))) expect(actual[k], describe(k)).toBe(expected(k));
  }
  expect(actual.length).toBeGreaterThan(0);
}

/** Runs `fn`, which gives an array, on each pair of operands, and compares each member with plain JavaScript's. */
async function compare(fn, from, to, left, right, wrap = (value) => value) {
  const expected = Array.from(left, (a, k) => fn(a, right[k]));
  const width = expected[0].length;
  const [x, y] = [viewFrom("x", from, left), viewFrom("y", from, right)];
  const out = view("out", to, [left.length * width]);
  parallelFor("compare", left.length, (i) => {
    let place = i * width;
    for (const result of fn(x[i], y[i])) out[place++] = result;
  });
  const row = (k: number) => Math.floor(k / width);
  const describe = (k: number) => `result ${k % width} of (${left[row(k)]}, ${right[row(k)]})`;
  expectSame(await elementsOf(out), (k) => wrap(expected[row(k)][k % width]), describe);
}

/** 40 operations with choices between them. */
function tangle(a: number, b: number): number {
  let x = a;
  for (const c of [0.3, 1.7, -2.1, 0.9, 1.1]) {
    x = Math.sqrt(Math.abs(x * b + c)) - x / (b * b + 1.5);
    x = x > c ? x - 0.25 : x;
  }
  return x;
}

onSpaces(
  spaceNames.filter((name) => name !== "debug"),
  "64-bit arithmetic",
  (space) => {
    const operands = () => {
      const count = space.size(250_000, 100_000);
      const [left, right] = [awkwardDoubles(count, 1), awkwardDoubles(count, 2)];
      for (let k = 0; k < count; k += 11) right[k] = k % 2 ? left[k] : -left[k];
      return [left, right] as const;
    };
    const integers = (seed: number) => {
      const words = new BigInt64Array(awkwardDoubles(3000, seed).buffer);
      return words.map((word, k) => word >> BigInt((k * seed) % 64));
    };

    it("adds, subtracts, multiplies, divides and takes roots", async () => {
      await compare((a, b) => [a + b, a - b, a * b, a / b, Math.sqrt(a)], f64, f64, ...operands());
    });

    it("compares, chooses and rounds", async () => {
      const order = (a, b) => (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a === b ? 4 : 0) + (a !== b ? 8 : 0);
      const choices = (a, b) => [order(a, b), Math.min(a, b), Math.max(a, b), -a, Math.abs(a), Math.fround(a)];
      await compare(choices, f64, f64, ...operands());
      const roundings = (a) => [Math.floor(a), Math.ceil(a), Math.trunc(a), Math.round(a), a | 0, a >>> 0];
      await compare(roundings, f64, f64, ...operands(), (whole) => whole + 0);
    });

    it("converts from narrower and wider types", async () => {
      const words = new Int32Array(awkwardDoubles(2000, 3).buffer);
      await compare((a) => [a * 0.5, (a >>> 0) * 0.5], i32, f64, words, words);
      const singles = new Float32Array(words.buffer).filter((x) => !(Math.abs(x) < 2 ** -126));
      await compare((a) => [a], f32, f64, singles, singles);
      await compare((a) => [Number(a), Number(BigInt.asUintN(64, a))], i64, f64, integers(3), integers(3));
      const wholes = Float64Array.from(integers(5), (value) => Number(value >> 1n));
      await compare((a) => [BigInt(a)], f64, i64, wholes, wholes);
    });

    it.each([
      ["i64", i64, BigInt64Array, BigInt.asIntN],
      ["u64", u64, BigUint64Array, BigInt.asUintN],
    ] as const)("does %s arithmetic", async (_, dtype, Storage, wrap) => {
      const left = new Storage(integers(5).buffer);
      const right = new Storage(integers(7).buffer).map((value) => (value === 0n || value === -1n ? 3n : value));
      const results = (a, b) => [
        ...[a + b, a - b, a * b, a / b, a % b, -a, ~a, a & b, a | b, a ^ b],
        ...[a << (b & 63n), a >> (b & 63n), a < b ? 1n : 0n, a <= b ? 1n : 0n, a === b ? 1n : 0n],
      ];
      await compare(results, dtype, dtype, left, right, (value) => wrap(64, value));
    });

    it("runs hundreds of operations in nested control flow", async () => {
      const long = (a: number, b: number) => {
        let x = tangle(a, b);
        let steps = 0;
        outer: for (let k = 0; k < 4; k++) {
          if (x > 0.2) x = tangle(x, a);
          else if (b > 0.5) continue;
          else x = tangle(b, x) + k;
          while (Math.abs(x) > 0.3) {
            x = tangle(x, b) * 0.25;
            if (++steps > 5) break outer;
          }
          if (x * a > 0.2) return [tangle(a, x), steps];
        }
        return [tangle(x, x) + (bits.lowWord(x) & 7), steps];
      };
      await compare(long, f64, f64, randomReals(700, 1), randomReals(700, 2));
    });

    it("runs 30 transcendentals in one kernel", async () => {
      const fn = (a: number) => {
        let sum = Math.exp(a) + Math.log(a);
        for (const c of [1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1e9]) {
          sum += Math.exp(a / c) + Math.log(a + c) + Math.sin(a * c) + (a + c) ** (1 / c);
        }
        return sum;
      };
      const values = randomReals(300, 3, 0.1, 3);
      const x = viewFrom("x", f64, values);
      parallelFor("transcendentals", x.size, (i) => {
        x[i] = fn(x[i]);
      });
      expectClose(await elementsOf(x), values.map(fn), 1e-14);
    });

    it("runs long arithmetic between the barriers of a team", async () => {
      const values = randomReals(3 * 40, 4);
      const x = viewFrom("x", f64, values);
      const total = await parallelReduce("teams", teamPolicy(3), (team) => {
        const first = team.leagueRank * 40;
        let level = 0.5;
        for (let round = 0; round < 2; round++) {
          const weight = level;
          level = team.parallelReduce(40, (j) => tangle(tangle(x[first + j], weight), weight)) / 40;
        }
        return level;
      });
      const mean = (rank: number, weight: number) =>
        tabulate(40, (j) => tangle(tangle(values[rank * 40 + j], weight), weight)).reduce((a, b) => a + b) / 40;
      expectClose([total], [tabulate(3, (rank) => mean(rank, mean(rank, 0.5))).reduce((a, b) => a + b)], 1e-10);
    });
  },
);
