// Atomics on every 4- and 8-byte scalar, under contention.
import {
  c128,
  f32,
  f64,
  i32,
  i64,
  parallelFor,
  parallelReduce,
  teamPolicy,
  u32,
  u64,
  view,
  viewFrom,
} from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, onEverySpace, randomIntegers, stored, tabulate } from "../support/index.js";

const big = (value) => BigInt(value) * (2n ** 33n + 1n);
/** Each makes values whose sums are exact in any order. */
const scalars = [
  ["i32", i32, (value) => value * 65537],
  ["u32", u32, (value) => value * 65537],
  ["f32", f32, (value) => value / 4],
  ["f64", f64, (value) => value * (2 ** 30 + 0.5)],
  ["i64", i64, big],
  ["u64", u64, big],
];
const byValue = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

onEverySpace("atomics", (space) => {
  it.each(scalars)("adds, subtracts, and keeps the least and greatest %s", async (_, dtype, make) => {
    const n = space.size(20_011, 1501);
    const values = stored(dtype, randomIntegers(n, 1, -100, 100).map(make));
    const x = viewFrom("x", dtype, values);
    const slots = viewFrom(
      "slots",
      dtype,
      tabulate(12, () => make(3)),
      { extents: [4, 3] },
    );
    parallelFor("contend", n, (i) => {
      slots.atomicAdd(0, i % 3, x[i]);
      slots.atomicSub(1, i % 3, x[i]);
      slots.atomicMin(2, i % 3, x[i]);
      slots[3].atomicMax(i % 3, x[i]);
    });
    const joins = [
      (a, b) => a + b,
      (a, b) => a - b,
      (a, b) => (byValue(a, b) < 0 ? a : b),
      (a, b) => (byValue(a, b) > 0 ? a : b),
    ];
    const expected = joins.flatMap((join) =>
      tabulate(3, (slot) => values.filter((_, i) => i % 3 === slot).reduce(join, make(3))),
    );
    expect(await elementsOf(slots)).toEqual(stored(dtype, expected));
  });

  it.each(scalars)("returns old values of %s from add, exchange and compare-exchange", async (_, dtype, make) => {
    const n = 301;
    const [zero, step] = [make(0), make(1)];
    const own = viewFrom(
      "own",
      dtype,
      tabulate(n, (i) => make(i + 1)),
    );
    const cells = view("cells", dtype, [3]);
    const old = view("old", dtype, [2, n]);
    const winners = await parallelReduce("tickets", n, (i) => {
      old[0][i] = cells.atomicAdd(0, step);
      old[1][i] = cells.atomicExchange(1, own[i]);
      return cells.atomicCompareExchange(2, zero, own[i]) === zero ? { count: 1, who: i } : { count: 0, who: 0 };
    });
    const [olds, last] = [await elementsOf(old), await elementsOf(cells)];
    expect([...olds.slice(0, n), last[0]].sort(byValue)).toEqual(tabulate(n + 1, make));
    expect([...olds.slice(n), last[1]].sort(byValue)).toEqual(tabulate(n + 1, make));
    expect([winners.count, last[2]]).toEqual([1, make(winners.who + 1)]);
  });

  it.each([
    ["u32", u32, Number, 32],
    ["i64", i64, BigInt, 64],
  ])("works on the bits of %s", async (_, dtype, make, width) => {
    const masks = tabulate(3 * width, (i) => (i % 5 === 0 && i < width ? 0n : 1n << BigInt((i % (width - 3)) + 3)));
    const x = viewFrom(
      "x",
      dtype,
      masks.map((mask) => make(mask)),
    );
    const cells = viewFrom("cells", dtype, [make(1), make(-1), make(2), make(0), make(0)]);
    parallelFor("bits", x.size, (i) => {
      cells.atomicOr(0, x[i]);
      cells.atomicAnd(1, ~x[i]);
      cells.atomicXor(2, x[i]);
      if (i === 7) cells.atomicStore(4, cells.atomicLoad(3) + x[i]);
    });
    const expected = [
      masks.reduce((a, b) => a | b, 1n),
      masks.reduce((a, b) => a & ~b, -1n),
      masks.reduce((a, b) => a ^ b, 2n),
      0n,
      masks[7],
    ];
    expect(await elementsOf(cells)).toEqual(
      stored(
        dtype,
        expected.map((value) => make(value)),
      ),
    );
  });

  it.each([
    ["f32", f32],
    ["f64", f64],
  ])("follows Math.min and IEEE sums on NaN and infinity in %s", async (_, dtype) => {
    const x = viewFrom("x", dtype, [2, NaN, -1, Infinity, 5, -Infinity]);
    const cells = view("cells", dtype, [4]);
    parallelFor("special", 6, (i) => {
      cells.atomicMin(0, x[i]);
      if (i > 1) cells.atomicMax(1, x[i]);
      if (i > 1 && i < 5) cells.atomicAdd(2, x[i]);
      if (i > 1) cells.atomicAdd(3, x[i]);
    });
    expect(await elementsOf(cells)).toEqual([NaN, Infinity, Infinity, NaN]);
  });

  it("builds an update from a compare-exchange loop", async () => {
    const cell = viewFrom("cell", i32, [1]);
    parallelFor("multiply", 200, (i) => {
      let seen = cell.atomicLoad(0);
      for (;;) {
        const was = cell.atomicCompareExchange(0, seen, (seen * (i + 2)) % 10007);
        if (was === seen) break;
        seen = was;
      }
    });
    expect(await elementsOf(cell)).toEqual([tabulate(200, (i) => i + 2).reduce((a, b) => (a * b) % 10007)]);
  });

  it("updates a field, beside plain stores to the same view", async () => {
    const z = view("z", c128, [2]);
    const [re, im] = [z.field("re"), z.field("im")];
    parallelFor("field", 100, (i) => {
      im.atomicAdd(i & 1, i + 0.5);
      if (i < 2) re[i] = i - 7;
    });
    expect(await elementsOf(z)).toEqual([
      { re: -7, im: 2475 },
      { re: -6, im: 2525 },
    ]);
  });

  it.each([
    ["i32", i32],
    ["f64", f64],
  ])("builds a histogram of %s in scratch", async (_, dtype) => {
    const keys = randomIntegers(4 * 200, 2, 0, 9);
    const x = viewFrom("x", i32, keys, { extents: [4, 200] });
    const bins = view("bins", dtype, [9]);
    parallelFor("histogram", teamPolicy(4, { teamSize: 32 }), (team) => {
      const local = team.scratch(dtype, [9]);
      team.parallelFor(200, (j) => {
        local.atomicAdd(x[team.leagueRank][j], 1);
      });
      team.parallelFor(9, (bin) => {
        bins.atomicAdd(bin, local[bin]);
      });
    });
    expect(await elementsOf(bins)).toEqual(tabulate(9, (bin) => keys.filter((key) => key === bin).length));
  });
});
