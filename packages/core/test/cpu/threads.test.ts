// The pool under real launches: every index once, the same bits and faults on any number of threads, and clean ends.
import { spawnSync } from "node:child_process";
import {
  f64,
  finalize,
  i32,
  initialize,
  parallelFor,
  parallelReduce,
  parallelScan,
  rangePolicy,
  threadIndex,
  view,
  viewFrom,
} from "@granum/core";
import { afterEach, expect, test, vi } from "vitest";
import { errorOf, expectError, randomReals, tabulate } from "../../../../test/support/index.js";

const n = 300_007;

/** Starts the space, and gives its workers time to reach the mailbox. */
async function withThreads(threads) {
  await finalize();
  await initialize({ space: "threads", threads });
  await parallelReduce("warm up", 3e7, (i) => Math.sqrt(i));
  await new Promise((resolve) => setTimeout(resolve, threads > 1 ? 100 + 30 * threads : 0));
}

function runScript(script, env = {}) {
  const options = { encoding: "utf8", timeout: 60_000, cwd: import.meta.dirname, env: { ...process.env, ...env } };
  return spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
}

afterEach(async () => {
  vi.restoreAllMocks();
  await finalize();
});

test("every schedule and chunk runs each index once, launch after launch", async () => {
  await withThreads(3);
  const hits = view("hits", i32, [n]);
  const policies = [
    {},
    { schedule: "static" },
    { schedule: "dynamic" },
    { chunk: 1 },
    { chunk: 70_000 },
    { chunk: 1e9 },
  ];
  const sizes = tabulate(120, (k) => Math.ceil(n / (1 + (k % 13) ** 2)));
  sizes.forEach((size, k) => {
    parallelFor("hit", rangePolicy(0, size, policies[k % policies.length]), (i) => {
      hits.atomicAdd(i, 1);
    });
  });
  expect(hits.data.findIndex((count, i) => count !== sizes.filter((size) => size > i).length)).toBe(-1);
});

test("sums, scans, faults and logs are the same on 1, 2, 3 and 16 threads", async () => {
  const data = randomReals(n, 5);
  const outcomes = [];
  for (const threads of [1, 2, 3, 16]) {
    await withThreads(threads);
    const x = viewFrom("x", f64, data);
    const prefix = view("prefix", f64, [n]);
    const sum = await parallelReduce("sum", n, (i) => x[i] / (1 + x[i] * x[i]));
    const keep = (i, before) => {
      prefix[i] = before;
    };
    const total = await parallelScan("scan", n, (i) => x[i], keep);
    const fault = await errorOf(() => parallelReduce("stray", n, (i) => x[i % 9973 === 9000 ? n + i : i]));
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    parallelFor("chatter", n, (i) => {
      if (i % 50_000 === 0) console.log("at", i);
    });
    const lines = log.mock.calls.map((call) => call.join(" "));
    log.mockRestore();
    outcomes.push({ sum, total, fault: fault.message, lines, prefix: prefix.data.filter((_, i) => i % 997 === 0) });
  }
  const [first] = outcomes;
  expect(first.sum).toBeCloseTo(
    data.reduce((sum, v) => sum + v / (1 + v * v), 0),
    8,
  );
  expect(first.total).toBeCloseTo(
    data.reduce((sum, v) => sum + v),
    8,
  );
  expect(first.fault).toContain(`index ${n + 9000}`);
  expect(first.lines).toEqual(tabulate(7, (k) => `at ${50_000 * k}`));
  for (const outcome of outcomes) expect(outcome).toEqual(first);
});

test("threads that share a counter by threadIndex lose no update", async () => {
  await withThreads(3);
  const counts = view("counts", i32, [3]);
  parallelFor("count", 20 * n, (i) => {
    counts[threadIndex()] += 1 + (i & 1);
  });
  expect(counts.data.reduce((sum, count) => sum + count)).toBe(30 * n);
});

test("workers see memory that grew after they started", async () => {
  await withThreads(2);
  const big = view("big", f64, [12_000_000]);
  parallelFor("fill", big.size, (i) => {
    big[i] = i % 1000;
  });
  expect(await parallelReduce("sum", big.size, (i) => big[i])).toBe(12_000 * 499_500);
});

test("a launch that logs too much says how much was dropped", async () => {
  await initialize({ space: "serial" });
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  parallelFor("flood", 20_000, (i) => console.log(i));
  expect(log).toHaveBeenCalledTimes(16_384);
  expect(warn).toHaveBeenCalledWith(expect.stringMatching(/"flood" logged 20000 lines/));
});

test("an unchecked kernel that leaves the heap is an error, and the space lives", async () => {
  await withThreads(2);
  const x = view("x", f64, [4]);
  const stray = () => parallelReduce("stray", rangePolicy(0, n, { unchecked: true }), (i) => x[i + 400_000_000]);
  await expectError(stray, "bounds", /outside HostSpace.*unchecked/);
  expect(await parallelReduce("count", n, (i) => i % 2)).toBe((n - 1) / 2);
});

test("small work starts no worker, and idle workers neither spin nor keep the process alive", () => {
  const { stdout, stderr, status } = runScript(
    `import { parallelReduce } from "@granum/core";
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    let workers = 0;
    process.on("worker", () => workers++);
    await parallelReduce("small", 100, (i) => i);
    await pause(0);
    const early = workers;
    await parallelReduce("large", 1e8, (i) => Math.sqrt(i));
    await pause(1000);
    const before = process.cpuUsage();
    await pause(400);
    console.log(JSON.stringify({ early, workers, idle: process.cpuUsage(before).user < 100_000 }));`,
    { GRANUM_THREADS: "2", GRANUM_SPACE: "threads" },
  );
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({ early: 0, workers: 1, idle: true });
});

test("a bad thread count is refused", async () => {
  await expectError(() => initialize({ space: "threads", threads: 2.5 }), "argument", /threads/);
  const { stderr } = runScript(`(await import("@granum/core")).parallelFor("none", 1, (i) => {});`, {
    GRANUM_THREADS: "many",
  });
  expect(stderr).toMatch(/GRANUM_THREADS.*many/);
});
