import * as a from "@granum/algorithms";
import {
  f32,
  f64,
  i8,
  i16,
  i32,
  i64,
  parallelFor,
  struct,
  teamPolicy,
  toArray,
  u8,
  u16,
  u32,
  u64,
  view,
  viewFrom,
} from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomIntegers, randomReals } from "../../../test/support/index.js";

const iota = (size) => Array.from({ length: size }, (_, k) => k);
const byTens = (p, q) => Math.floor(p / 10) - Math.floor(q / 10);
const specials = [Number.NaN, Infinity, 0, -0, -Infinity, 1e-42, -5e-324, -Number.NaN];
const words = (size) => randomIntegers(size, size, 0, 2 ** 32);
const reals = (size) => randomReals(size, size, -1, 1).map((v, k) => specials[k % 50] ?? v * 10 ** ((k % 9) - 4));
const bigs = (size) => words(size).map((word, k) => (BigInt(word) << BigInt(k % 33)) * (k % 3 ? 1n : -1n));

onEverySpace("sorting", (space) => {
  const large = space.size(70_001, 4500);
  const types = [
    [u32, Uint32Array, words],
    [f32, Float32Array, reals],
    [f64, Float64Array, reals],
    [i64, BigInt64Array, bigs],
    [i8, Int8Array, words],
  ];
  const otherTypes = [
    [i32, Int32Array, words],
    [u64, BigUint64Array, bigs],
    [u8, Uint8Array, words],
    [i16, Int16Array, words],
    [u16, Uint16Array, words],
  ];

  it.each([...types, ...(space.name === "serial" ? otherTypes : [])].map((row) => [row[0].name, ...row]))(
    "sorts %s as a typed array does",
    async (name, dtype, Typed, make) => {
      for (const size of name === "u32" ? [0, 1, 2, 257, large] : [space.size(large, 300)]) {
        const data = Typed.from(make(size));
        const x = viewFrom("x", dtype, data);
        a.sort(x);
        expect(await elementsOf(x)).toEqual([...data.sort()]);
      }
    },
  );

  it("keeps the order of equal keys, in input that is random, sorted, reversed or all alike", async () => {
    const size = space.size(5001, 300);
    const falling = iota(size).map((k) => 7 - k);
    for (const data of [
      randomIntegers(size, 2, -300, 300),
      iota(size),
      falling,
      falling.map((k) => k >> 1),
      Array(256).fill(0),
    ]) {
      const keys = viewFrom(
        "keys",
        i32,
        data.flatMap((key) => [key, 1]),
      ).subview([0, 2 * data.length, 2]);
      const values = viewFrom("values", f32, iota(data.length));
      a.sortByKey(keys, values);
      const order = iota(data.length).sort((p, q) => data[p] - data[q]);
      expect([await elementsOf(keys), await elementsOf(values)]).toEqual([order.map((k) => data[k]), order]);
    }
  });

  it("sorts stably by a comparator, and merges", async () => {
    for (const size of [0, 1, 9, 24, space.size(20_011, 1100)]) {
      const data = randomIntegers(size, size, -500, 500);
      const x = viewFrom("x", i32, data);
      const cut = Math.floor(size / 3);
      const [first, second] = [x.subview([0, cut]), x.subview([cut, size])];
      a.sort(first, byTens);
      a.sort(second, byTens);
      a.merge(first, second, x, byTens);
      expect(await elementsOf(x)).toEqual(data.toSorted(byTens));
    }
    const points = randomIntegers(99, 1, 0, 9).map((cell, id) => ({ cell, id }));
    const keys = viewFrom("points", struct({ cell: i32, id: i32 }), points);
    const ids = viewFrom("ids", u8, iota(99));
    a.sortByKey(keys, ids, (p, q) => q.cell - p.cell);
    points.sort((p, q) => q.cell - p.cell);
    expect([await elementsOf(keys), await elementsOf(ids)]).toEqual([points, points.map((point) => point.id)]);
  });

  it("finds bounds and the nth element", async () => {
    const data = randomIntegers(space.size(50_000, 9000), 3, -2000, 2000);
    const sorted = data.toSorted((p, q) => p - q);
    const x = viewFrom("x", i32, data);
    const n = Math.floor(data.length * 0.7);
    expect(await a.nthElement(x, n)).toBe(sorted[n]);
    const moved = await elementsOf(x);
    expect(moved.every((v, k) => (k < n ? v <= sorted[n] : v >= sorted[n]))).toBe(true);
    expect(moved.sort((p, q) => p - q)).toEqual(sorted);

    const line = viewFrom("line", i32, sorted);
    const queries = [-9999, sorted[0], 17, sorted.at(-1), 9999];
    const [lower, upper] = [view("lower", i32, [5]), view("upper", i32, [5])];
    a.lowerBounds(line, viewFrom("queries", i32, queries), lower);
    a.upperBounds(line, viewFrom("queries", i32, queries), upper);
    expect(await elementsOf(lower)).toEqual(queries.map((q) => sorted.filter((v) => v < q).length));
    expect(await elementsOf(upper)).toEqual(queries.map((q) => sorted.filter((v) => v <= q).length));
    expect([await a.lowerBound(line, 17), await a.upperBound(line, 17)]).toEqual([
      (await toArray(lower))[2],
      (await toArray(upper))[2],
    ]);
  });

  it("shuffles into the order of the pool's numbers", async () => {
    const x = viewFrom("x", i32, iota(301));
    a.shuffle(x, a.randomPool(8));
    const keys = iota(301).map((k) => a.randomPool(8).stream(k).u64());
    expect(await elementsOf(x)).toEqual(iota(301).sort((p, q) => Number(keys[p] - keys[q])));
  });

  it("groups keys into bins of one and three dimensions", async () => {
    const data = [...Float32Array.from(randomReals(3 * 200, 5, 0, 4)), 4, 0, 4];
    const points = viewFrom("points", f32, data, { extents: [201, 3] });
    const cell = (k) => [0, 1, 2].reduce((bin, d) => bin * 8 + Math.min(Math.floor(data[3 * k + d] * 2), 7), 0);
    const cells = a.binSort(points, a.binOp3D([8, 8, 8], [0, 0, 0], [4, 4, 4]));
    cells.sort(points);
    const order = iota(201).sort((p, q) => cell(p) - cell(q));
    expect(await elementsOf(cells.permutation)).toEqual(order);
    expect(await elementsOf(points)).toEqual(order.flatMap((k) => data.slice(3 * k, 3 * k + 3)));
    expect(await elementsOf(cells.binOffsets)).toEqual(
      iota(513).map((bin) => order.filter((k) => cell(k) < bin).length),
    );

    const line = viewFrom("line", f32, data);
    const bins = a.binSort(line, a.binOp1D(4, 0, 4), { sortWithinBins: true });
    bins.sort(line);
    expect(await elementsOf(line)).toEqual(data.toSorted((p, q) => p - q));
    expect(await elementsOf(bins.binCounts)).toEqual(
      iota(4).map((bin) => data.filter((v) => Math.min(Math.floor(v), 3) === bin).length),
    );
    await expectError(() => a.binSort(line, a.binOp1D(4, 0, 3)), "bounds", /outside the bins/);
  });

  it("sorts rows of any length inside teams", async () => {
    const lengths = [0, 1, 2, 37, 64, 100];
    const data = randomIntegers(600, 6, -90, 90);
    const [keys, plain] = ["keys", "plain"].map((label) => viewFrom(label, i32, data, { extents: [6, 100] }));
    const values = viewFrom("values", i32, iota(600), { extents: [6, 100] });
    parallelFor("rows", teamPolicy(6), (team) => {
      const r = team.leagueRank;
      a.teamSortByKey(team, keys.subview(r, [0, lengths[r]]), values.subview(r, [0, lengths[r]]), byTens, 100);
      a.teamSort(team, plain[r]);
    });
    const rows = iota(6).map((r) => iota(100).map((k) => 100 * r + k));
    const order = rows.flatMap((row, r) => [
      ...row.slice(0, lengths[r]).sort((p, q) => byTens(data[p], data[q])),
      ...row.slice(lengths[r]),
    ]);
    expect([await elementsOf(values), await elementsOf(keys)]).toEqual([order, order.map((k) => data[k])]);
    expect(await elementsOf(plain)).toEqual(rows.flatMap((row) => row.map((k) => data[k]).sort((p, q) => p - q)));
  });
});
