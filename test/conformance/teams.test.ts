// Teams: a body that runs once, nested patterns at three levels, and scratch memory.
import {
  c64,
  combine,
  f32,
  f64,
  i32,
  Max,
  MinLoc,
  parallelFor,
  parallelReduce,
  reducer,
  Sum,
  teamPolicy,
  u8,
  view,
  viewFrom,
} from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomIntegers, tabulate } from "../support/index.js";

const sum = (values) => values.reduce((a, b) => a + b, 0);

onEverySpace("teams", (space) => {
  it.each([1, 3, 32, 100, 256])("runs the body once and each rank once in teams of %i", async (teamSize) => {
    const once = view("once", i32, [5]);
    const ranks = view("ranks", i32, [5, teamSize]);
    const total = await parallelReduce("ranks", teamPolicy(5, { teamSize }), (team) => {
      const t = team.leagueRank;
      once[t] += team.leagueSize * 1000 + team.size;
      team.threads((rank) => {
        ranks[t][rank] += t + rank + 1;
      });
      return team.parallelReduce(team.size, (k) => ranks[t][team.size - 1 - k]);
    });
    const expected = tabulate(5 * teamSize, (k) => Math.floor(k / teamSize) + (k % teamSize) + 1);
    expect(await elementsOf(once)).toEqual(tabulate(5, () => 5000 + teamSize));
    expect([await elementsOf(ranks), total]).toEqual([expected, sum(expected)]);
  });

  it("computes y^T A x with a team for each row", async () => {
    const [n, m] = [37, 301];
    const [a, xs, ys] = [randomIntegers(n * m, 1), randomIntegers(m, 2), randomIntegers(n, 3)];
    const [A, x, y] = [viewFrom("A", f64, a, { extents: [n, m] }), viewFrom("x", f64, xs), viewFrom("y", f64, ys)];
    const result = await parallelReduce("yAx", teamPolicy(n), (team) => {
      const i = team.leagueRank;
      return y[i] * team.parallelReduce(m, (j) => A[i][j] * x[j]);
    });
    expect(result).toBe(sum(a.map((value, k) => ys[Math.floor(k / m)] * value * xs[k % m])));
  });

  it("takes nested bounds from memory, empty and backward ones too", async () => {
    const starts = [0, 0, 5, 305, 300, 301];
    const values = randomIntegers(305, 4);
    const [rowMap, x, out] = [viewFrom("rowMap", i32, starts), viewFrom("x", f32, values), view("out", f32, [5, 2])];
    parallelFor("rows", teamPolicy(5), (team) => {
      const row = team.leagueRank;
      const { total, peak } = team.parallelReduce(
        rowMap[row],
        rowMap[row + 1],
        (k) => ({ total: x[k], peak: x[k] }),
        combine({ total: Sum, peak: Max }),
      );
      out[row][0] = total;
      out[row][1] = peak;
    });
    const rows = tabulate(5, (row) => values.slice(starts[row], starts[row + 1]));
    expect(await elementsOf(out)).toEqual(rows.flatMap((row) => [sum(row), Math.max(...row)]));
  });

  it("transposes through scratch", async () => {
    const data = randomIntegers(16 * 24, 5);
    const [A, At] = [viewFrom("A", f64, data, { extents: [16, 24] }), view("At", f64, [24, 16])];
    parallelFor("transpose", teamPolicy(6), (team) => {
      const [row, column] = [Math.floor(team.leagueRank / 3) * 8, (team.leagueRank % 3) * 8];
      const tile = team.scratch(f64, [8, 9]);
      team.parallelFor([8, 8], (r, c) => {
        tile[r][c] = A[row + r][column + c];
      });
      team.barrier();
      team.parallelFor([8, 8], (c, r) => {
        At[column + c][row + r] = tile[r][c];
      });
    });
    expect(await elementsOf(At)).toEqual(await elementsOf(A.transpose()));
  });

  it("gives each team zeroed scratch of any dtype, sized at launch", async () => {
    for (const length of [5, 70]) {
      const total = await parallelReduce("fresh", teamPolicy(300, { teamSize: 8 }), (team) => {
        const bytes = team.scratch(u8, [length]);
        const z = team.scratch(c64, [length]);
        team.parallelFor(length, (k) => {
          bytes[k] += 257;
          z[k] = { re: z[k].re + 2, im: z[k].im + k };
        });
        return team.parallelReduce(length, (k) => bytes[k] + z[k].re + (z[k].im === k ? 4 : 0));
      });
      expect(total).toBe(300 * length * 7);
    }
  });

  it("takes more scratch than a workgroup has", async () => {
    const length = space.name === "debug" ? 3000 : 70_000;
    const total = await parallelReduce("large", teamPolicy(3), (team) => {
      const big = team.scratch(i32, [length]);
      team.parallelFor(length, (k) => {
        big[k] += k + team.leagueRank;
      });
      return team.parallelReduce(length, (k) => big[length - 1 - k]);
    });
    expect(total).toBe((3 * length * (length - 1)) / 2 + 3 * length);
  });

  it("keeps perThread values between patterns", async () => {
    const out = view("out", i32, [3, 6]);
    parallelFor("registers", teamPolicy(3, { teamSize: 6 }), (team) => {
      const own = team.perThread(i32, [2]);
      const shared = team.scratch(i32, [6]);
      for (let step = 1; step <= 3; step++) {
        team.threads((rank) => {
          shared[rank] = rank * step + team.leagueRank;
        });
        team.threads((rank) => {
          for (let k = 0; k < 2; k++) own[rank][k] += shared[(rank + k + 1) % 6];
        });
      }
      team.threads((rank) => {
        out[team.leagueRank][rank] = 100 * own[rank][0] + own[rank][1];
      });
    });
    const gathered = (t, from) => 6 * (from % 6) + 3 * t;
    expect(await elementsOf(out)).toEqual(
      tabulate(18, (k) => 100 * gathered(Math.floor(k / 6), k + 1) + gathered(Math.floor(k / 6), k + 2)),
    );
  });

  it("steers patterns by what the team has stored, and returns early", async () => {
    const counts = viewFrom("counts", i32, [9, 0, 40, 1]);
    const out = view("out", i32, [4]);
    parallelFor("halve", teamPolicy(4, { teamSize: 16 }), (team) => {
      const t = team.leagueRank;
      if (counts[t] === 0) return;
      let total = team.single(() => counts[t] * 1000);
      while (counts[t] > 0) {
        total += team.parallelReduce(counts[t], () => 1);
        counts[t] >>= 1;
      }
      out[t] = total;
    });
    expect(await elementsOf(out)).toEqual([9016, 0, 40078, 1001]);
  });

  it("does a team-level atomic once, and shares its result", async () => {
    const next = view("next", i32, []);
    const slots = view("slots", i32, [20 * 7]);
    parallelFor("claim", teamPolicy(20), (team) => {
      const first = next.atomicAdd(7);
      team.parallelFor(first, first + 7, (k) => {
        slots[k] += k - first + 1;
      });
    });
    expect([await elementsOf(next), await elementsOf(slots)]).toEqual([[140], tabulate(140, (k) => (k % 7) + 1)]);
  });

  it.each([3, 64])("scans and locates in teams of %i", async (teamSize) => {
    const data = randomIntegers(4 * 150, 6, -9, 9);
    const [A, out] = [viewFrom("A", i32, data, { extents: [4, 150] }), view("out", i32, [4, 2])];
    parallelFor("scan rows", teamPolicy(4, { teamSize }), (team) => {
      const row = A[team.leagueRank];
      out[team.leagueRank][0] = team.parallelReduce(150, (j) => row[j], MinLoc).loc;
      out[team.leagueRank][1] = team.parallelScan(
        150,
        (j) => row[j],
        (j, before) => {
          row[j] = before;
        },
      );
    });
    const rows = tabulate(4, (t) => data.slice(150 * t, 150 * t + 150));
    expect(await elementsOf(out)).toEqual(rows.flatMap((row) => [row.indexOf(Math.min(...row)), sum(row)]));
    expect(await elementsOf(A)).toEqual(rows.flatMap((row) => row.map((_, j) => sum(row.slice(0, j)))));
  });

  it("joins in index order in a nested pattern", async () => {
    const digits = reducer({
      identity: { value: 0, scale: 1 },
      join: (a, b) => ({ value: (a.value * b.scale + b.value) % 9973, scale: (a.scale * b.scale) % 9973 }),
    });
    const result = await parallelReduce(
      "digits",
      teamPolicy(1, { teamSize: 24 }),
      (team) => team.parallelReduce(333, (j) => ({ value: j % 10, scale: 10 }), digits).value,
    );
    expect(result).toBe(tabulate(333, (j) => j % 10).reduce((value, digit) => (value * 10 + digit) % 9973));
  });

  it.each(["auto", 4])("has a third level, with the vector length %s", async (vectorLength) => {
    const data = randomIntegers(3 * 11 * 13, 7);
    const A = viewFrom("A", i32, data, { extents: [3, 11, 13] });
    const total = await parallelReduce("three levels", teamPolicy(3, { teamSize: 5, vectorLength }), (team) =>
      team.parallelReduce(11, (j) => {
        const line = A[team.leagueRank][j];
        team.vectorFor(j, 13, (k) => {
          line[k] *= 2;
        });
        const all = team.vectorScan(
          13,
          (k) => line[k],
          (k, _, through) => {
            line[k] = through;
          },
        );
        return all + team.vectorReduce(j, (k) => line[k]);
      }),
    );
    const lines = tabulate(33, (l) =>
      data.slice(13 * l, 13 * l + 13).map((value, k) => (k >= l % 11 ? 2 * value : value)),
    );
    const scanned = lines.map((line) => line.map((_, k) => sum(line.slice(0, k + 1))));
    expect(await elementsOf(A)).toEqual(scanned.flat());
    expect(total).toBe(sum(scanned.map((line, l) => line[12] + sum(line.slice(0, l % 11)))));
  });

  it.each([
    [5, 3, 77],
    [256, 256, 1500],
  ])("sorts by counting in teams of %i, with %i buckets", async (teamSize, buckets, count) => {
    const data = randomIntegers(2 * count, 8, 0, buckets);
    const keys = viewFrom("keys", i32, data, { extents: [2, count] });
    const [order, starts] = [view("order", i32, [2, count]), view("starts", i32, [2, buckets + 1])];
    const run = (shift) =>
      parallelFor("sort", teamPolicy(2, { teamSize }), (team) => {
        const t = team.leagueRank;
        const first = team.countingSort(
          count,
          buckets,
          (j) => keys[t][j] + shift,
          (j, position) => {
            order[t][position] = j;
          },
        );
        team.parallelFor(buckets + 1, (bucket) => {
          starts[t][bucket] = first[bucket];
        });
      });
    run(0);
    const rows = [data.slice(0, count), data.slice(count)];
    expect(await elementsOf(order)).toEqual(
      rows.flatMap((row) => tabulate(count, (j) => j).sort((a, b) => row[a] - row[b])),
    );
    expect(await elementsOf(starts)).toEqual(
      rows.flatMap((row) => tabulate(buckets + 1, (bucket) => row.filter((key) => key < bucket).length)),
    );
    await expectError(() => run(1), "bounds", `has no bucket ${buckets}: it has ${buckets}`);
  });

  it("runs more teams than one dispatch dimension has", async () => {
    const n = space.name === "debug" ? 700 : 66_001;
    expect(await parallelReduce("league", teamPolicy(n, { teamSize: 2 }), (team) => team.leagueRank)).toBe(
      (n * (n - 1)) / 2,
    );
  });

  it("reports a fault in a nested pattern, and does not hang at the barrier", async () => {
    const x = view("x", i32, [10]);
    const run = (extra) =>
      parallelReduce("overrun", teamPolicy(2, { teamSize: 8 }), (team) => {
        const tile = team.scratch(i32, [10]);
        team.parallelFor(10, (k) => {
          tile[k] = x[k + extra * team.leagueRank] + 1;
        });
        return team.parallelReduce(10, (k) => tile[k]);
      });
    await expectError(() => run(1), "bounds", '"overrun"', '"x"', "10");
    expect(await run(0)).toBe(20);
  });
});
