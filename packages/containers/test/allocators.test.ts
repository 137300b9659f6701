import { bitset, errorReporter, memoryPool, uniqueToken } from "@granum/containers";
import { f32, i32, parallelFor, parallelReduce, struct, teamPolicy, view, viewFrom } from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomIntegers } from "../../../test/support/index.js";

onEverySpace("Bitset", (space) => {
  it.each([0, 1, 32, 1001])("changes each of %i bits exactly once", async (size) => {
    const data = randomIntegers(size === 0 ? 0 : space.size(3000, 500), 4, 0, size);
    const places = viewFrom("places", i32, data);
    const flags = bitset("flags", size);
    const distinct = [...new Set(data)];
    expect(await parallelReduce("set", places.size, (i) => flags.set(places[i]))).toBe(distinct.length);
    const odd = distinct.filter((place) => place % 2 === 1);
    expect(await parallelReduce("reset", places.size, (i) => places[i] % 2 === 0 && flags.reset(places[i]))).toBe(
      distinct.length - odd.length,
    );
    expect(await parallelReduce("test", size, (i) => (flags.test(i) ? i : 0))).toBe(odd.reduce((a, b) => a + b, 0));
    flags.setAll();
    expect(await flags.count()).toBe(size);
    flags.clear();
    expect(await flags.count()).toBe(0);
    await expectError(() => parallelReduce("past", 1, (i) => flags.test(size + i)), "bounds", `no bit ${size}`);
  });
});

onEverySpace("UniqueToken", (space) => {
  it("gives each running iteration a row of its own, in ranges and in teams", async () => {
    const tokens = uniqueToken();
    const count = space.size(600_011, 3001);
    const rows = view("rows", i32, [tokens.size, 3]);
    const use = (i) => {
      const token = tokens.acquire();
      for (let k = 0; k < 2; k++) rows[token][k] = i + k;
      rows[token][2] += 1;
      const isIntact = rows[token][0] + rows[token][1] === 2 * i + 1;
      tokens.release(token);
      return isIntact;
    };
    expect(await parallelReduce("range", count, use)).toBe(count);
    expect(await parallelReduce("teams", teamPolicy(301), (team) => team.parallelReduce(37, use))).toBe(301 * 37);
    expect(await parallelReduce("uses", tokens.size, (token) => rows[token][2])).toBe(count + 301 * 37);
  });
});

onEverySpace("MemoryPool", () => {
  const allocateAll = async (pool, sizes) => {
    const counts = viewFrom("counts", i32, sizes);
    const places = view("places", i32, [sizes.length]);
    parallelFor("allocate", sizes.length, (i) => {
      places[i] = pool.allocate(counts[i]);
      if (places[i] >= 0) for (let k = 0; k < counts[i]; k++) pool.data[places[i] + k] = i;
    });
    return { places, found: await elementsOf(places) };
  };

  it("hands out blocks that do not overlap", async () => {
    const sizes = randomIntegers(400, 5, 1, 65);
    const pool = memoryPool("pool", i32, 40_000, { minBlock: 2, maxBlock: 256 });
    const { found } = await allocateAll(pool, sizes);
    const data = await elementsOf(pool.data);
    expect(found.map((place, i) => data.slice(place, place + sizes[i]))).toEqual(
      sizes.map((size, i) => Array(size).fill(i)),
    );
    const elements = sizes.reduce((sum, size) => sum + Math.max(2, 2 ** Math.ceil(Math.log2(size))), 0);
    expect(await pool.usage()).toEqual({ blocks: 400, elements });
  });

  it("gives -1 when full, and serves another size once blocks are reclaimed", async () => {
    const pool = memoryPool("pool", i32, 512, { minBlock: 1, maxBlock: 128 });
    const { places, found } = await allocateAll(pool, Array(300).fill(2));
    expect(found.filter((place) => place >= 0).length).toBe(256);
    parallelFor("free", 300, (i) => {
      if (places[i] >= 0 && (places[i] >= 128 || places[i] % 4 === 0)) pool.deallocate(places[i]);
    });
    await expectError(() => parallelFor("free twice", 1, (i) => pool.deallocate(i)), "kernel", /no allocation at 0/);
    pool.reclaim();
    expect((await allocateAll(pool, Array(5).fill(128))).found.sort((a, b) => a - b)).toEqual([-1, -1, 128, 256, 384]);
    const refilled = (await allocateAll(pool, Array(40).fill(2))).found.filter((place) => place >= 0);
    expect(refilled.sort((a, b) => a - b)).toEqual(Array.from({ length: 32 }, (_, k) => 4 * k));
    await expectError(() => parallelFor("large", 1, (i) => void pool.allocate(129 + i)), "bounds", /maxBlock is 128/);
  });
});

onEverySpace("ErrorReporter", () => {
  it("keeps what fits, counts the rest, and grows", async () => {
    const errors = errorReporter("errors", struct({ excess: f32 }), 3);
    const report = (from, count) =>
      parallelReduce("check", count, (i) => errors.add(from + i, { excess: (from + i) / 2 }));
    expect(await report(0, 10)).toBe(3);
    await errors.resize(6);
    expect(await report(20, 2)).toBe(2);
    const reports = await errors.reports();
    expect(reports.map(({ reporter, report }) => report.excess - reporter / 2)).toEqual([0, 0, 0, 0, 0]);
    expect([reports[3].reporter, reports[4].reporter, await errors.attempts()]).toEqual([20, 21, 12]);
    errors.clear();
    expect([await errors.reports(), await errors.attempts()]).toEqual([[], 0]);
  });
});
