// Each algorithm against plain JavaScript, on empty, one-element, strided and odd-sized views.
import * as a from "@granum/algorithms";
import { c128, f32, f64, i32, i64, Max, parallelFor, struct, teamPolicy, u8, view, viewFrom } from "@granum/core";
import { describe, expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomIntegers } from "../../../test/support/index.js";

/** Every other element of a larger view, or a view of its own. */
function lineOf(data, strided, dtype = i32) {
  if (!strided) return viewFrom("x", dtype, data);
  return viewFrom(
    "x",
    dtype,
    data.flatMap((value) => [value, value]),
  ).subview([0, 2 * data.length, 2]);
}

const isEven = (v) => v % 2 === 0;
const sameSign = (p, q) => p < 0 === q < 0;
const bySize = (p, q) => Math.abs(p) - Math.abs(q);
/** Associative, and not commutative. */
const lastOdd = (p, q) => (q % 2 !== 0 ? q : p % 2 !== 0 ? p : q);
function prefixes(data, join, start) {
  const all = [start];
  for (const v of data) all.push(join(all.at(-1), v));
  return all;
}
const orSize = (at, data) => (at < 0 ? data.length : at);

onEverySpace("standard algorithms", (space) => {
  describe.each([
    [0, false],
    [1, false],
    [space.size(9001, 301), false],
    ...(space.name === "serial" || space.gpu ? [[67, true]] : []),
  ])("on %i elements (strided: %s)", (size, strided) => {
    const data = randomIntegers(size, size + 1, -6, 7);
    const fresh = (values = data) => lineOf(values, strided);
    const blank = () => fresh([...data, 0].map(() => 99));
    const padded = (values) => [...values, ...Array(size + 1 - values.length).fill(99)];
    const after = async (x, work) => [await work(x), await elementsOf(x)];

    it("finds and counts", async () => {
      const x = fresh();
      const found = [
        a.find(x, 5),
        a.findIf(x, isEven),
        a.findIfNot(x, isEven),
        a.count(x, 5),
        a.countIf(x, isEven),
        a.allOf(x, isEven),
        a.anyOf(x, isEven),
        a.noneOf(x, isEven),
      ];
      expect(await Promise.all(found)).toEqual([
        data.indexOf(5),
        data.findIndex(isEven),
        data.findIndex((v) => !isEven(v)),
        data.filter((v) => v === 5).length,
        data.filter(isEven).length,
        data.every(isEven),
        data.some(isEven),
        !data.some(isEven),
      ]);
      const seen = view("seen", i32, [size]);
      a.forEach(x, (v, i) => seen.set(i, v + i));
      expect(await elementsOf(seen)).toEqual(data.map((v, i) => v + i));
    });

    it("searches and compares", async () => {
      const x = fresh();
      const middle = size >> 1;
      const part = data.slice(middle, middle + 2);
      const changed = fresh(data.map((v, i) => (i === middle ? v + 1 : v)));
      const occurs = (_, i) => part.every((v, k) => data[i + k] === v);
      const found = [
        a.search(x, fresh(part)),
        a.findEnd(x, fresh(part)),
        a.findFirstOf(x, fresh([6, -6])),
        a.adjacentFind(x),
        a.searchN(x, 3, -1, sameSign),
        a.mismatch(x, changed),
        a.mismatch(x, fresh([...data, 3])),
        a.equal(x, fresh()),
        a.lexicographicalCompare(x, changed),
        a.lexicographicalCompare(changed, x),
      ];
      expect(await Promise.all(found)).toEqual([
        size === 0 ? 0 : data.findIndex(occurs),
        data.findLastIndex(occurs),
        data.findIndex((v) => Math.abs(v) === 6),
        data.findIndex((v, i) => v === data[i + 1]),
        data.findIndex((_, i) => [0, 1, 2].every((k) => data[i + k] < 0)),
        size === 0 ? -1 : middle,
        size,
        true,
        size > 0,
        false,
      ]);
    });

    it("tests order and finds extremes", async () => {
      const x = fresh();
      const sorted = fresh(data.toSorted((p, q) => p - q));
      const isNegative = (v) => v < 0;
      const sizes = data.map(Math.abs);
      const found = [
        a.isSorted(sorted),
        a.isSortedUntil(x),
        a.isPartitioned(sorted, isNegative),
        a.isPartitioned(x, isNegative),
        a.partitionPoint(sorted, isNegative),
        a.minElement(x),
        a.maxElement(x),
        a.minMaxElement(x, bySize),
      ];
      expect(await Promise.all(found)).toEqual([
        true,
        orSize(
          data.findIndex((v, i) => v < data[i - 1]),
          data,
        ),
        true,
        size < 2,
        data.filter(isNegative).length,
        data.indexOf(Math.min(...data)),
        data.indexOf(Math.max(...data)),
        { min: sizes.indexOf(Math.min(...sizes)), max: sizes.lastIndexOf(Math.max(...sizes)) },
      ]);
    });

    it("transforms and rearranges", async () => {
      const third = Math.floor(size / 3);
      const rotated = [...data.slice(third), ...data.slice(0, third)];
      const inPlace = [
        [(x) => a.fill(x, -3), data.map(() => -3)],
        [(x) => a.generate(x, (i) => i * 3), data.map((_, i) => i * 3)],
        [(x) => a.transform(x, x, (v, i) => v - i), data.map((v, i) => v - i)],
        [(x) => a.transform(x, fresh(rotated), x, (p, q) => p * 10 + q), data.map((v, i) => v * 10 + rotated[i])],
        [(x) => a.replace(x, 5, 50), data.map((v) => (v === 5 ? 50 : v))],
        [(x) => a.replaceIf(x, isEven, 50), data.map((v) => (isEven(v) ? 50 : v))],
        [(x) => a.adjacentDifference(x, x), data.map((v, i) => v - (data[i - 1] ?? 0))],
        [(x) => a.reverse(x), data.toReversed()],
        [(x) => a.reverseCopy(x, x), data.toReversed()],
        [(x) => a.rotate(x, third), rotated],
        [(x) => a.swapRanges(fresh(rotated), x), rotated],
        [(x) => a.shiftLeft(x, third), [...data].copyWithin(0, third)],
        [(x) => a.shiftRight(x, third), [...data].copyWithin(third, 0)],
      ];
      for (const [work, expected] of inPlace) expect((await after(fresh(), work))[1], String(work)).toEqual(expected);
      const copying = [
        [(y) => a.copy(fresh(), y), padded(data)],
        [(y) => a.copyBackward(fresh(), y), [99, ...data]],
        [(y) => a.rotateCopy(fresh(), third, y), padded(rotated)],
        [(y) => a.replaceCopy(fresh(), y, 5, 50), padded(data.map((v) => (v === 5 ? 50 : v)))],
      ];
      for (const [work, expected] of copying) expect((await after(blank(), work))[1], String(work)).toEqual(expected);
    });

    it("compacts and partitions", async () => {
      const [evens, odds] = [data.filter(isEven), data.filter((v) => !isEven(v))];
      const leading = (kept) => [kept.length, [...kept, ...data.slice(kept.length)]];
      expect(await after(blank(), (y) => a.copyIf(fresh(), y, isEven))).toEqual([evens.length, padded(evens)]);
      expect(await after(fresh(), (x) => a.removeIf(x, isEven))).toEqual(leading(odds));
      expect(await after(fresh(), (x) => a.remove(x, 5))).toEqual(leading(data.filter((v) => v !== 5)));
      expect(await after(fresh(), (x) => a.unique(x))).toEqual(leading(data.filter((v, i) => v !== data[i - 1])));
      expect(await after(fresh(), (x) => a.stablePartition(x, isEven))).toEqual([evens.length, [...evens, ...odds]]);
      const passed = fresh(evens.map(() => 99));
      expect(await after(blank(), (y) => a.partitionCopy(fresh(), passed, y, isEven))).toEqual([
        evens.length,
        padded(odds),
      ]);
      expect(await elementsOf(passed)).toEqual(evens);
    });

    it("reduces and scans", async () => {
      const x = fresh();
      const add = (p, q) => p + q;
      const sums = prefixes(data, add, 10);
      const lasts = prefixes(data, lastOdd, 8);
      const squares = prefixes(
        data.map((v) => v * v),
        add,
        0,
      );
      const totals = [
        a.reduce(x, 10),
        a.reduce(x, 8, lastOdd),
        a.transformReduce(x, 0, undefined, (v) => v * v),
        a.transformReduce(x, x, 1),
      ];
      expect(await Promise.all(totals)).toEqual([sums.at(-1), lasts.at(-1), squares.at(-1), squares.at(-1) + 1]);
      const scans = [
        [(y) => a.exclusiveScan(y, y, 10), sums.slice(0, -1)],
        [(y) => a.inclusiveScan(x, y), sums.slice(1).map((v) => v - 10)],
        [(y) => a.exclusiveScan(y, y, 8, lastOdd), lasts.slice(0, -1)],
        [(y) => a.transformExclusiveScan(y, y, 0, undefined, (v) => v * v), squares.slice(0, -1)],
        [(y) => a.transformInclusiveScan(x, y, lastOdd, (v) => v, 8), lasts.slice(1)],
      ];
      for (const [work, expected] of scans) expect((await after(fresh(), work))[1], String(work)).toEqual(expected);
    });

    it("reduces by key, and counts by bin", async () => {
      const keys = data.map((v) => (v < 0 ? -1 : 1));
      const runs = [];
      for (const [i, key] of keys.entries()) {
        if (key !== keys[i - 1]) runs.push([key, 0]);
        runs.at(-1)[1] += data[i];
      }
      const [keysOut, sums] = [blank(), blank()];
      expect(await a.reduceByKey(fresh(keys), fresh(), keysOut, sums)).toBe(runs.length);
      expect([await elementsOf(keysOut), await elementsOf(sums)]).toEqual(
        [0, 1].map((k) => padded(runs.map((run) => run[k]))),
      );
      const counts = fresh([7, 7, 7, 7]);
      a.histogram(fresh(), counts, { min: -4, max: 4 });
      expect(await elementsOf(counts)).toEqual(
        [-4, -2, 0, 2].map((low) => data.filter((v) => v >= low && v < (low === 2 ? 5 : low + 2)).length),
      );
    });
  });

  it("takes floats, bigints, narrow integers and structs", async () => {
    const reals = viewFrom("reals", f32, [0.1, 2, Number.NaN, 0.1]);
    expect([await a.count(reals, 0.1), await a.isSortedUntil(reals), await a.minElement(reals)]).toEqual([2, 3, 2]);
    const big = viewFrom("big", i64, [2n ** 62n, 2n ** 62n, -5n]);
    expect([await a.reduce(big, 1n), await a.find(big, -5n), await a.isSorted(big)]).toEqual([
      2n ** 63n - 4n,
      2,
      false,
    ]);
    const bytes = viewFrom("bytes", u8, [200, 100, 7]);
    a.inclusiveScan(bytes, bytes);
    expect(await elementsOf(bytes)).toEqual([200, 44, 51]);
    const [p, q] = [
      { re: 1, im: -2 },
      { re: 0.5, im: 4 },
    ];
    const z = viewFrom("z", c128, [p, p, q]);
    expect([await a.find(z, q), await a.reduce(z), await a.unique(z)]).toEqual([2, { re: 2.5, im: 0 }, 2]);
    a.exclusiveScan(z, z, q);
    expect(await elementsOf(z)).toEqual([q, { re: 1.5, im: 2 }, { re: 2, im: 6 }]);
  });

  it("refuses bad arguments before it writes", async () => {
    const x = viewFrom("x", i32, [2, 4, 6]);
    const short = viewFrom("short", i32, [9, 9]);
    await expectError(() => a.copyIf(x, short, isEven), "shape", /"short" has 2 elements, and copyIf needs 3/);
    await expectError(() => a.copy(x, view("reals", f64, [3])), "argument", /one dtype/);
    await expectError(() => a.reverse(view("matrix", f64, [2, 2])), "shape", /rank 2/);
    await expectError(() => a.rotate(x, 4), "argument", /from 0 to 3/);
    await expectError(() => a.isSorted(view("points", struct({ x: f64 }), [2])), "argument", /comparator/);
    await expectError(() => a.histogram(x, short), "bounds", /"short" has no index/);
    expect(await elementsOf(x)).toEqual([2, 4, 6]);
  });

  it("runs inside a team", async () => {
    const data = randomIntegers(3 * 77, 9, -50, 50);
    const rows = viewFrom("rows", i32, data, { extents: [3, 77] });
    const out = view("out", i32, [3, 3, 77]);
    const facts = view("facts", i32, [3, 7]);
    parallelFor("teams", teamPolicy(3), (team) => {
      const r = team.leagueRank;
      const line = team.scratch(i32, [77]);
      a.teamCopy(team, rows[r], line);
      a.teamFill(team, out[r][0], 99);
      facts[r][0] = a.teamCopyIf(team, line, out[r][0], isEven);
      facts[r][1] = a.teamReduce(team, line, Max) + a.teamTransformReduce(team, line, (v) => v * v);
      facts[r][2] = a.teamCountIf(team, line, isEven);
      facts[r][3] = a.teamFindIf(team, line, (v) => v > 48);
      facts[r][4] = a.teamMinElement(team, line);
      facts[r][5] = a.teamMaxElement(team, line);
      a.teamTransform(team, line, line, (v) => -v);
      facts[r][6] = a.teamExclusiveScan(team, line, out[r][1]);
      a.teamGenerate(team, line, (i) => line[i] + i);
      a.teamInclusiveScan(team, line, out[r][2], Max);
    });
    const expected = [0, 1, 2].map((r) => {
      const row = data.slice(77 * r, 77 * r + 77);
      const evens = row.filter(isEven);
      const sums = prefixes(row, (p, q) => p - q, 0);
      const [least, most] = [Math.min(...row), Math.max(...row)];
      return {
        out: [
          ...evens,
          ...Array(77 - evens.length).fill(99),
          ...sums.slice(0, -1),
          ...prefixes(
            row.map((v, i) => i - v),
            Math.max,
            -Infinity,
          ).slice(1),
        ],
        facts: [
          evens.length,
          row.reduce((sum, v) => sum + v * v, most),
          evens.length,
          row.indexOf(49),
          row.indexOf(least),
          row.indexOf(most),
          sums.at(-1),
        ],
      };
    });
    expect(await elementsOf(out)).toEqual(expected.flatMap((each) => each.out));
    expect(await elementsOf(facts)).toEqual(expected.flatMap((each) => each.facts));
  });
});
