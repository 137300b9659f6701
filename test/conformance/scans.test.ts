// parallelScan.
import { f32, f64, i32, i64, Max, parallelScan, rangePolicy, reducer, view, viewFrom } from "@granum/core";
import { expect, it } from "vitest";
import { awkwardSizes, elementsOf, onEverySpace, randomIntegers, tabulate } from "../support/index.js";

function prefixes(values, join, identity) {
  let running = identity;
  return values.map((value) => {
    running = join(running, value);
    return running;
  });
}
const add = (a, b) => a + b;

onEverySpace("scans", (space) => {
  it.each([
    ["i32", i32],
    ["f32", f32],
    ["f64", f64],
  ])("gives both prefixes of %s at every size", async (_, dtype) => {
    for (const n of [...awkwardSizes, space.size(300_007, 9001)]) {
      const values = randomIntegers(n, n, -20, 21);
      const x = viewFrom("x", dtype, values);
      const [exclusive, inclusive] = [view("exclusive", dtype, [n]), view("inclusive", dtype, [n])];
      const total = await parallelScan(
        "prefix",
        n,
        (i) => x[i],
        (i, before, through) => {
          exclusive[i] += before;
          inclusive[i] += through;
        },
      );
      const expected = [0, ...prefixes(values, add, 0)];
      const [before, through] = [await elementsOf(exclusive), await elementsOf(inclusive)];
      expect(
        values.findIndex((_, i) => before[i] !== expected[i] || through[i] !== expected[i + 1]),
        `${n} values`,
      ).toBe(-1);
      expect(total).toBe(expected[n]);
    }
  });

  it("scans in place", async () => {
    for (const values of [[1, 2, 3, 4], randomIntegers(space.size(50_021, 5003), 1)]) {
      const x = viewFrom("x", i32, values);
      await parallelScan(
        "in place",
        x.size,
        (i) => x[i],
        (i, before) => {
          x[i] = before;
        },
      );
      expect(await elementsOf(x)).toEqual([0, ...prefixes(values, add, 0).slice(0, -1)]);
    }
  });

  it("compacts a range that starts below zero", async () => {
    const kept = view("kept", i32, [700]);
    const count = await parallelScan(
      "compact",
      rangePolicy(-1000, 1100),
      (i) => (i % 3 === 0 ? 1 : 0),
      (i, before, through) => {
        if (through > before) kept[before] = i;
      },
    );
    expect([count, await elementsOf(kept)]).toEqual([700, tabulate(700, (k) => 3 * k - 999)]);
  });

  it("takes a running maximum, from the identity", async () => {
    const values = randomIntegers(2050, 2).map((value, i) => value + i - 5000);
    const x = viewFrom("x", f64, values);
    const out = view("out", f64, [x.size]);
    const peak = await parallelScan(
      "peak",
      x.size,
      (i) => x[i],
      (i, before) => {
        out[i] = before;
      },
      Max,
    );
    expect([...(await elementsOf(out)), peak]).toEqual([-Infinity, ...prefixes(values, Math.max, -Infinity)]);
  });

  it("keeps index order in a segmented sum", async () => {
    const join = (a, b) => ({ starts: a.starts || b.starts, sum: b.starts ? b.sum : a.sum + b.sum });
    const identity = { starts: false, sum: 0 };
    const item = (i) => ({ starts: i % 1300 === 7 || i % 1709 === 0, sum: (i % 11) - 3 });
    const out = view("out", i32, [5003]);
    const total = await parallelScan(
      "segments",
      5003,
      item,
      (i, _, through) => {
        out[i] = through.sum;
      },
      reducer({ identity, join }),
    );
    const expected = prefixes(tabulate(5003, item), join, identity);
    expect([await elementsOf(out), total]).toEqual([expected.map(({ sum }) => sum), expected.at(-1)]);
  });

  it("scans bigints", async () => {
    const values = randomIntegers(300, 3).map((value) => BigInt(value) * (2n ** 45n + 1n));
    const x = viewFrom("x", i64, values);
    const total = await parallelScan(
      "big",
      300,
      (i) => x[i],
      (i, _, through) => {
        x[i] = through;
      },
    );
    expect(await elementsOf(x)).toEqual(prefixes(values, add, 0n));
    expect(total).toBe(values.reduce(add));
  });

  it("leaves its total in the space", async () => {
    const offsets = view("offsets", i32, [6]);
    const result = parallelScan(
      "offsets",
      5,
      (i) => i + 2,
      (i, before) => {
        offsets[i] = before;
      },
      { into: offsets.subview(5) },
    );
    expect(result).toBeUndefined();
    expect(await elementsOf(offsets)).toEqual([0, 2, 5, 9, 14, 20]);
  });
});
