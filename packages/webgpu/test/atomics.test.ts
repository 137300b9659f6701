import { f32, f64, i64, parallelFor, rangePolicy, teamPolicy, toArray, u64, view, viewFrom } from "@granum/core";
import { describe, expect, test } from "vitest";
import { absent, real, space, wholes } from "./support.js";

const n = real ? 1_000_003 : 5003;
const all = absent ? 0 : rangePolicy(0, n, { space });
/** Updates that take turns are slow even on a GPU. */
const few = real ? 200_003 : 1201;
const slotCounts = [1, 16, real ? 100_000 : 700];

function oracle<T>(count: number, slots: number, start: T, step: (old: T, i: number) => T): T[] {
  const result = new Array<T>(slots).fill(start);
  for (let i = 0; i < count; i++) result[i % slots] = step(result[i % slots], i);
  return result;
}

describe.skipIf(absent).each(slotCounts)("atomics onto %i elements", (slots) => {
  test("f64 and f32 sums", async () => {
    const values = wholes(n, slots, 2001).map((x) => (x - 900) * 2 ** 20 + x / 64);
    const x = viewFrom("x", f64, values, { space });
    const [sums, negated] = ["sums", "negated"].map((label) => view(label, f64, [slots], { space }));
    const counts = view("counts", f32, [slots], { space });
    for (let round = 0; round < 2; round++) {
      parallelFor("sum", all, (i) => {
        sums.atomicAdd(i % slots, x[i]);
        negated.atomicSub(i % slots, x[i]);
        counts.atomicAdd(i % slots, (i % 5) - 1);
      });
    }
    // These values are exact in any order, until the last bits of the largest totals.
    const expected = oracle(n, slots, 0n, (sum, i) => sum + BigInt(128 * values[i])).map((sum) => Number(sum) / 64);
    const [plus, minus] = [await toArray(sums), await toArray(negated)];
    const worst = expected.reduce(
      (most, sum, k) => Math.max(most, Math.abs(plus[k] - sum), Math.abs(minus[k] + sum)),
      0,
    );
    expect(worst).toBeLessThanOrEqual(slots === 1 && real ? 1024 : 0);
    expect([...(await toArray(counts))]).toEqual(oracle(n, slots, 0, (sum, i) => sum + 2 * ((i % 5) - 1)));
  });

  test("64-bit sums and xors carry between the halves", async () => {
    const sums = view("sums", i64, [slots], { space });
    const mixed = view("mixed", u64, [slots], { space });
    parallelFor("sum", all, (i) => {
      sums.atomicAdd(i % slots, BigInt(i) * 3000000019n);
      sums.atomicSub(i % slots, 7000000001n);
      mixed.atomicXor(i % slots, BigInt(i) * 0x1234567891n);
    });
    const expected = oracle(n, slots, 0n, (sum, i) => BigInt.asIntN(64, sum + BigInt(i) * 3000000019n - 7000000001n));
    expect([...(await toArray(sums))]).toEqual(expected);
    expect([...(await toArray(mixed))]).toEqual(oracle(n, slots, 0n, (bits, i) => bits ^ (BigInt(i) * 0x1234567891n)));
  });

  test("each add sees a different old value", async () => {
    const whole = view("whole", u64, [slots], { space });
    const double = view("double", f64, [slots], { space });
    const single = view("single", f32, [slots], { space });
    const tickets = view("tickets", f64, [3, few], { space });
    parallelFor("tickets", rangePolicy(0, few, { space }), (i) => {
      tickets[0][i] = Number(whole.atomicAdd(i % slots, 0x1ffffffffn)) / 0x1ffffffff;
      tickets[1][i] = double.atomicAdd(i % slots, 1 + 2 ** -30) / (1 + 2 ** -30);
      tickets[2][i] = single.atomicAdd(i % slots, 0.5) * 2;
    });
    const drawn = await toArray(tickets);
    for (let row = 0; row < 3; row++) {
      const places = drawn.slice(row * few, (row + 1) * few).map((ticket, i) => ticket * slots + (i % slots));
      expect(places.sort().findIndex((place, i) => place !== i)).toBe(-1);
    }
  });

  test("exchanges and compare-exchanges lose nothing and tear nothing", async () => {
    const swapped = view("swapped", u64, [slots], { space });
    const taken = view("taken", u64, [few], { space });
    const counted = view("counted", i64, [slots], { space });
    const counts = Math.min(few, 20_000);
    parallelFor("swap", rangePolicy(0, few, { space }), (i) => {
      taken[i] = swapped.atomicExchange(i % slots, BigInt(i + 1) * 0x100000001n);
      let seen = counted.atomicLoad(i % slots);
      while (i < counts) {
        const found = counted.atomicCompareExchange(i % slots, seen, seen - 0x100000001n);
        if (found === seen) break;
        seen = found;
      }
    });
    const everything = BigUint64Array.from([...(await toArray(taken)), ...(await toArray(swapped))]).sort();
    expect(everything.findIndex((x, k) => x !== BigInt(Math.max(0, k - slots + 1)) * 0x100000001n)).toBe(-1);
    expect([...(await toArray(counted))]).toEqual(oracle(counts, slots, 0n, (sum) => sum - 0x100000001n));
  });

  test("min and max of values that keep improving, through zero", async () => {
    const filled = (dtype, value) => viewFrom("extreme", dtype, new Array(slots).fill(value), { space });
    const [high32, low32, high64, low64] = [
      filled(f32, -Infinity),
      filled(f32, Infinity),
      filled(f64, -Infinity),
      filled(i64, 5n),
    ];
    parallelFor("f32", all, (i) => {
      high32.atomicMax(i % slots, (i - 600) / 4);
      low32.atomicMin(i % slots, (600 - i) / 4);
    });
    parallelFor("64-bit", all, (i) => {
      high64.atomicMax(i % slots, (i - 600) / 3);
      low64.atomicMin(i % slots, BigInt(600 - i) * 0x80000001n);
    });
    const last = oracle(n, slots, 0, (_, i) => i - 600);
    expect([...(await toArray(high32))]).toEqual(last.map((x) => x / 4));
    expect([...(await toArray(low32))]).toEqual(last.map((x) => -x / 4));
    expect([...(await toArray(high64))]).toEqual(last.map((x) => x / 3));
    expect([...(await toArray(low64))]).toEqual(last.map((x) => BigInt(-x) * 0x80000001n));
  });
});

describe.skipIf(absent)("atomics", () => {
  test("contended f64 sums of extreme values", async () => {
    const rows = [
      [5e-324, 1.5e-323, -1e-323],
      [2 ** 1000, -(2 ** 999), 2 ** 990],
      [-(2 ** -1030), 2 ** -1022, -(2 ** -1021)],
      [1, Infinity, 2],
      [1, -Infinity, 2],
      [Infinity, -Infinity, 2],
      [1, 2, NaN],
      [3.5, -1.25, -2.25],
    ];
    const x = viewFrom("x", f64, rows.flat(), { space, extents: [rows.length, 3] });
    const sums = view("sums", f64, [rows.length], { space });
    parallelFor("sum", rangePolicy(0, rows.length * 768, { space }), (i) => {
      const row = Math.floor(i / 768);
      sums.atomicAdd(row, x[row][i % 3]);
    });
    expect([...(await toArray(sums))]).toEqual(rows.map(([a, b, c]) => 256 * (a + b + c)));
  });

  test("NaN wins an f32 min or max, and stays", async () => {
    const x = viewFrom("x", f32, [2, -3, NaN, 7, -8], { space });
    const [high, low] = ["high", "low"].map((label) => viewFrom(label, f32, [1, -1, NaN, -NaN], { space }));
    parallelFor("extremes", rangePolicy(0, 2000, { space }), (i) => {
      high.atomicMax(i % 4, x[i % 5]);
      low.atomicMin(i % 4, x[i % 5]);
    });
    expect([...(await toArray(high)), ...(await toArray(low))]).toEqual(new Array(8).fill(NaN));
  });

  test("64-bit atomics in scratch", async () => {
    const teams = real ? 3000 : 5;
    const out = view("out", f64, [teams, 3], { space, layout: "right" });
    parallelFor("teams", teamPolicy(teams, { space, teamSize: 256 }), (team) => {
      const sums = team.scratch(f64, [3]);
      const most = team.scratch(i64, [3]);
      team.parallelFor(700, (j) => {
        sums.atomicAdd(j % 3, j + team.leagueRank / 2);
        most.atomicMax(j % 3, BigInt(j) * 0x80000001n);
      });
      team.parallelFor(3, (k) => {
        out[team.leagueRank][k] = sums[k] + Number(most[k]);
      });
    });
    const row = (rank) => oracle(700, 3, 0, (sum, j) => sum + j + rank / 2 + (j >= 697 ? j * 0x80000001 : 0));
    expect([...(await toArray(out))]).toEqual(Array.from({ length: teams }, (_, rank) => row(rank)).flat());
  });
});
