// threadIndex: iterations that get one number may share memory without atomics.
import { defaultSpace, i32, parallelFor, teamPolicy, threadIndex, view } from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, onEverySpace } from "../support/index.js";

const totalOf = async (x) => (await elementsOf(x)).reduce((a, b) => a + b);

onEverySpace("threadIndex", (space) => {
  it("loses no update in a range", async () => {
    const n = space.size(1_000_003, 5003);
    const counts = view("counts", i32, [defaultSpace().concurrency]);
    parallelFor("count", n, (i) => {
      counts[threadIndex()] += (i & 1) + 1;
    });
    expect(await totalOf(counts)).toBe(n + (n >> 1));
  });

  it("loses no update in teams, at either level", async () => {
    const league = space.size(5003, 301);
    const counts = view("counts", i32, [defaultSpace().concurrency, 3]);
    const nested = view("nested", i32, [defaultSpace().concurrency]);
    parallelFor("count", teamPolicy(league, { teamSize: 8 }), (team) => {
      const own = counts[threadIndex()];
      team.parallelFor(3, (k) => {
        own[k] += k + 1;
      });
      team.parallelFor(21, () => {
        nested[threadIndex()] += 1;
      });
    });
    expect([await totalOf(counts), await totalOf(nested)]).toEqual([6 * league, 21 * league]);
  });
});
