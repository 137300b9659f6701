import {
  constant,
  explain,
  f32,
  f64,
  i32,
  parallelFor,
  rangePolicy,
  struct,
  teamPolicy,
  toArray,
  u32,
  view,
  viewFrom,
} from "@granum/core";
import { describe, expect, test } from "vitest";
import { absent, real, space, wholes } from "./support.js";

describe.skipIf(absent)("WGSL keeps JavaScript's meaning", () => {
  test("f32 comparisons, min and max, on special values", async () => {
    const values = [NaN, Infinity, -Infinity, 0, -0, 1.5, -2.5];
    const x = viewFrom("x", f32, values, { space });
    const outcomes = (a, b) => [
      +(a < b) + 2 * +(a >= b) + 4 * +(a === b) + 8 * +(a !== b) + 16 * +Number.isNaN(a) + 32 * +(a < Infinity),
      Math.min(a, b),
      Math.max(a, b),
      a > b ? NaN : -Infinity,
    ];
    const out = view("out", f32, [49, 4], { space });
    parallelFor("special", rangePolicy(0, 49, { space }), (i) => {
      const results = outcomes(x[Math.floor(i / 7)], x[i % 7]);
      for (let k = 0; k < 4; k++) out[i][k] = results[k];
    });
    expect([...(await toArray(out))]).toEqual(values.flatMap((a) => values.flatMap((b) => outcomes(a, b))));
  });

  test("f32 quotients and roots that are whole come out whole", async () => {
    const n = 4001;
    const [quotients, divisors] = [5, 6].map((seed) => wholes(n, seed, 4000).map((x) => x + 1));
    const [q, d] = [quotients, divisors].map((values) => viewFrom("in", f32, values, { space }));
    const products = viewFrom(
      "products",
      f32,
      quotients.map((x, i) => x * divisors[i]),
      { space },
    );
    const squares = viewFrom(
      "squares",
      f32,
      divisors.map((x) => x * x),
      { space },
    );
    parallelFor("divide", rangePolicy(0, n, { space }), (i) => {
      q[i] -= products[i] / d[i];
      d[i] -= Math.sqrt(squares[i]);
    });
    expect([...(await toArray(q)), ...(await toArray(d))].filter((x) => x !== 0)).toEqual([]);
  });

  test.each([
    ["whole runs of four", 0, 4, true],
    ["runs that straddle two vectors", 1, 4, false],
    ["parts of runs", 0, 3, false],
  ])("scratch that is stored in %s keeps its values", async (_, offset, run, isVectors) => {
    const values = wholes(32, 3, 1000);
    const [x, y] = [viewFrom("x", f32, values, { space }), view("y", f32, [8], { space })];
    const [report] = await explain(() =>
      parallelFor("runs", teamPolicy(1, { space, teamSize: 8 }), (team) => {
        const staged = team.scratch(f32, [36]);
        team.threads((rank) => {
          const first = 4 * rank + constant(offset);
          for (const k of [0, 1, 2, 3]) if (k < constant(run)) staged[first + k] = x[4 * rank + k];
        });
        team.threads((rank) => {
          const first = 4 * (7 - rank);
          y[rank] = staged[first] - 2 * staged[first + 3] + 3 * staged[first + 5];
        });
      }),
    );
    const staged = (place) => ((place - offset) % 4 < run && values[place - offset]) || 0;
    const wanted = [28, 24, 20, 16, 12, 8, 4, 0].map((at) => staged(at) - 2 * staged(at + 3) + 3 * staged(at + 5));
    expect([...(await toArray(y))]).toEqual(wanted);
    expect(/var<workgroup> \w+: array<vec4<f32>/.test(report.code)).toBe(isVectors);
  });

  test("constants that WGSL would refuse", async () => {
    const x = viewFrom("x", f32, [3, -2], { space });
    const out = view("out", f32, [2, 4], { space });
    const k = viewFrom("k", i32, [5, -7], { space });
    parallelFor("constants", rangePolicy(0, 2, { space }), (i) => {
      const local = [x[0], x[1]];
      local[i] += 1;
      out[i][0] = x[i] > 100 ? local[2] : 1e30 * 1e30;
      out[i][1] = k[i] % 0;
      out[i][2] = (k[i] << 35) ^ -2147483648;
      out[i][3] = Math.sqrt(-1);
    });
    const row = (whole) => [Infinity, NaN, Math.fround((whole << 35) ^ -2147483648), NaN];
    expect([...(await toArray(out))]).toEqual([...row(5), ...row(-7)]);
  });

  test("wild indices in an unchecked kernel harm no other view", async () => {
    const [wild, other] = [1, 2].map((seed) => viewFrom("x", i32, wholes(64, seed), { space }));
    parallelFor("wild", rangePolicy(0, 5000, { space, unchecked: true }), (i) => {
      const local = new Int32Array(9);
      local[i * 1013] = wild[i * 400_009];
      wild[i * 67 - 9000] = local[i];
    });
    expect([...(await toArray(other))]).toEqual(wholes(64, 2));
  });

  test("one allocation is used as several types, atomically and plainly", async () => {
    const cell = struct({ low: i32, high: u32, weight: f32, mass: f64 });
    const start = { low: 5, high: 7, weight: 1.5, mass: 0.1 };
    const cells = viewFrom("cells", cell, [start, start], { space });
    const [low, high, weight, mass] = ["low", "high", "weight", "mass"].map((name) => cells.field(name as "low"));
    parallelFor("mixed", rangePolicy(0, 500, { space }), (i) => {
      low.atomicMin(0, 100 - i);
      high.atomicMax(0, 2147483400 + i);
      weight.atomicAdd(0, 0.5);
      if (i === 3) mass[1] = mass[0] + low[1];
    });
    expect(await toArray(cells)).toEqual([
      { low: -399, high: 2147483899, weight: 251.5, mass: 0.1 },
      { ...start, mass: 5.1 },
    ]);
  });

  test("an f64 kernel with 32 transcendentals runs", async () => {
    const values = wholes(real ? 10_001 : 37, 7).map((x) => 0.1 + x / 500);
    const x = viewFrom("x", f64, values, { space });
    const mix = (v) => Math.exp(-v) + Math.log(2 + v) + Math.sin(v) / 4 + (1 + v) ** 0.3;
    const eight = (v) => mix(mix(mix(mix(mix(mix(mix(mix(v))))))));
    parallelFor("mix", rangePolicy(0, values.length, { space }), (i) => {
      x[i] = eight(x[i]);
    });
    const errors = [...(await toArray(x))].map((result, i) => Math.abs(result / eight(values[i]) - 1));
    expect(Math.max(...errors)).toBeLessThan(1e-14);
  });
});
