// The tuner's search and its file. The clock is the test's own, so that the best choice is known.
import { readFileSync, writeFileSync } from "node:fs";
import { f64, finalize, initialize, mdRangePolicy, parallelFor, tune, view } from "@granum/core";
import { tuner } from "@granum/tools";
import { afterEach, expect, test, vi } from "vitest";
import { elementsOf, expectError } from "../../../test/support/index.js";
import { readJson, temporary, under } from "./support.js";

afterEach(() => vi.restoreAllMocks() && finalize());

const variables = { block: [64, 16, 256], method: ["plain", "fused"] };

/** Gives the values of each run. */
async function session(file, runs, { space = "serial", size = [1000] } = {}) {
  let clock = 0;
  vi.spyOn(performance, "now").mockImplementation(() => clock);
  await initialize({ space, tools: [tuner({ file, print: () => {} })] });
  const work = ({ block, method }) => {
    clock += { 64: 10, 16: 12, 256: 6 }[block] + (method === "fused" ? 0 : 3);
    return `${block} ${method}`;
  };
  const chosen = [];
  for (let run = 0; run < runs; run++) chosen.push(await tune("mine", variables, work, { size }));
  await finalize();
  return chosen;
}

test("without a tuner, the first candidates apply", async () => {
  expect(await tune("mine", variables, (values) => values)).toEqual({ block: 64, method: "plain" });
  await expectError(() => tune("mine", { block: [] }, () => {}), "argument", '"block"');
});

test("finds a program's best values, and keeps them for that device and size", async () => {
  const file = temporary("tuning.json");
  expect((await session(file, 22)).slice(20)).toEqual(["256 fused", "256 fused"]);
  const best = { values: { block: 256, method: "fused" }, size: [512], defaultSeconds: 0.013, seconds: 0.006 };
  expect(readJson(file)).toMatchObject({ format: "granum-tuner", version: 1, results: [best] });
  expect(await session(file, 1, { size: [900] })).toEqual(["256 fused"]);
  expect(await session(file, 1, { size: [5000] })).toEqual(["64 plain"]);
  expect((await session(file, 20, { space: "debug" }))[0]).toBe("64 plain");
  expect(readJson(file).results.map(({ device }) => device.split(":")[0])).toEqual(["Serial", "Debug"]);
});

test("passes on a candidate's error, and never settles on that candidate", async () => {
  const tool = tuner({ file: temporary("tuning.json") });
  const work = ({ way }) => (way === "broken" ? Promise.reject(new Error("no")) : way);
  const outcomes = [];
  await under([tool], async () => {
    for (let run = 0; run < 9; run++)
      outcomes.push(await tune("ways", { way: ["broken", "sound"] }, work).catch(() => "-"));
  });
  expect(outcomes.join(" ")).toBe("- sound - sound - sound - sound sound");
  expect(tuner({ results: tool.report() }).report().unsettled).toBe(0);
});

test("tries tiles and chunks, but not what the policy fixes", async () => {
  await initialize({ threads: 2 });
  const tool = tuner({ file: temporary("tuning.json") });
  const A = view("A", f64, [67, 130]);
  const add = (label, policy) =>
    parallelFor(label, policy, (i, j) => {
      A[i][j] += i + 100 * j;
    });
  await under([tool], () => {
    for (let run = 0; run < 50; run++) {
      add("open", [67, 130]);
      add("tiled", mdRangePolicy([0, 0], [67, 130], { tile: [8, 8] }));
    }
  });
  const expected = Array.from({ length: 67 * 130 }, (_, k) => 100 * (Math.floor(k / 130) + 100 * (k % 130)));
  expect(await elementsOf(A)).toEqual(expected);
  const tuned = tool.report().results.map(({ label, values }) => `${label}: ${Object.keys(values)}`);
  expect(tuned).toEqual(["open: tile,chunk", "tiled: chunk"]);
});

test("an answer that is no candidate is reported, and the default applies", async () => {
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  const block = await under([{ tune: () => ({ choices: { block: 3 } }) }], () =>
    tune("mine", variables, (v) => v.block),
  );
  expect([block, error.mock.calls]).toEqual([64, [[expect.stringContaining('candidate 3 for "block"')]]]);
});

test.each([
  ['{"format":"granum-tuner","version":2,"results":[]}', "has version 2"],
  ['{"format":"granum-tuner","version":1,"results":[null]}', "does not hold"],
  ['{"format":"granum-tuner","vers', "does not hold"],
  ["null", "does not hold"],
])("refuses the file %s, and leaves it alone", async (text, message) => {
  const file = temporary("tuning.json");
  writeFileSync(file, text);
  await expectError(() => tuner({ file }), "argument", message, "tuning.json");
  expect(readFileSync(file, "utf8")).toBe(text);
});
