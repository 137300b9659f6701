// The tables of a run: each case, the geometric means, scaling with threads, and what the other modes found.
import Table from "cli-table3";
import type { Outcome } from "../harness/run-case.js";
import { goals } from "../harness/suite.js";
import { groupBy, placeOf, type Results } from "./results.js";

/** The share of an ideal speed-up that a compute-bound kernel must reach. */
const leastEfficiency = 0.85;

export const figure = (value: number): string =>
  value >= 100 || value === 0 ? value.toFixed(0) : value.toPrecision(3);
const verdict = (target: string, met: boolean): string => `${target} ${met ? "met" : "MISSED"}`;
const atLeast = (value: number, target?: number): string =>
  target === undefined ? "" : verdict(`>= ${target}`, value >= target);
const atMost = (value: number, target?: number): string =>
  target === undefined ? "" : verdict(`<= ${target}`, value <= target);

function caseRows(results: Results): string[][] {
  return results.outcomes.flatMap((outcome) => {
    const { unit, value, comparisons } = outcome;
    const own = [
      outcome.case,
      placeOf(outcome, results),
      `${figure(value)} ${unit} ${atMost(value, outcome.atMost)}`.trim(),
    ];
    if (comparisons.length === 0) return [[...own, "", "", ""]];
    return comparisons.map(({ peer, value: theirs, ratio, target }, k) => [
      ...(k === 0 ? own : own.map(() => "")),
      `${peer} ${figure(theirs)}`,
      ratio.toFixed(2),
      atLeast(ratio, target),
    ]);
  });
}

/** Over the user kernels. Cuda has a mean for each precision; WebGPU's leaves out f64, which it only emulates. */
function meanRows(results: Results): string[][] {
  const ratios = results.outcomes
    .filter(({ role, space, parameters }) => role === "kernel" && !(space === "WebGPU" && parameters.dtype === "f64"))
    .flatMap((outcome) => outcome.comparisons.map(({ peer, ratio }) => ({ outcome, peer, ratio })));
  const place = ({ outcome }: (typeof ratios)[number]): string =>
    placeOf(outcome, results) + (outcome.space !== "Cuda" ? "" : outcome.parameters.dtype === "f64" ? " f64" : " f32");
  return [...groupBy(ratios, (each) => `${place(each)} ${each.peer}`).values()].map((group) => {
    const { outcome, peer } = group[0];
    const mean = Math.exp(group.reduce((total, { ratio }) => total + Math.log(ratio), 0) / group.length);
    const worst = group.reduce((a, b) => (b.ratio < a.ratio ? b : a));
    const goal = goals.find((each) => each.peer === peer && each.space === outcome.space.toLowerCase());
    const applies = outcome.scale === "small" ? undefined : goal;
    return [
      place(group[0]),
      peer,
      String(group.length),
      mean.toFixed(2),
      atLeast(mean, applies?.mean),
      `${worst.ratio.toFixed(2)} ${worst.outcome.case}`,
      atLeast(worst.ratio, applies?.least),
    ];
  });
}

/** Each count of threads against the first. More threads than cores can do no better than the cores. */
function scalingRows({ outcomes, cores }: Results): string[][] {
  const openMp = ({ comparisons }: Outcome): number | undefined =>
    comparisons.find(({ peer }) => peer === "OpenMP")?.seconds;
  return [...groupBy(outcomes, (each) => `${each.case} ${each.space}`).values()].flatMap(([first, ...later]) =>
    later.map((outcome) => {
      const [from, to] = [first.threads ?? 1, outcome.threads ?? 1];
      const speedUp = first.seconds / outcome.seconds;
      const share = speedUp / (Math.min(to, cores) / Math.min(from, cores));
      const [before, after] = [openMp(first), openMp(outcome)];
      const isJudged = outcome.computeBound && to <= cores && outcome.scale !== "small";
      return [
        outcome.case,
        outcome.space,
        `${from} to ${to}`,
        speedUp.toFixed(2),
        before && after ? (before / after).toFixed(2) : "",
        share.toFixed(2),
        atLeast(share, isJudged ? leastEfficiency : undefined),
      ];
    }),
  );
}

const findingRows = ({ findings }: Results): string[][] =>
  findings.map((each) => [each.case, each.space, each.quantity, figure(each.value), atMost(each.value, each.atMost)]);

function format(head: string[], rows: string[][]): string[] {
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...rows);
  return rows.length > 0 ? [table.toString()] : [];
}

export function formatTables(results: Results): string {
  return [
    ...format(["Case", "Space", "Granum", "Peer", "Speed ratio", "Target"], caseRows(results)),
    ...format(["Case", "Space", "Threads", "Speed-up", "OpenMP's", "Of ideal", "Target"], scalingRows(results)),
    ...format(["Case", "Space", "Quantity", "Value", "Target"], findingRows(results)),
    ...format(["Space", "Peer", "Kernels", "Geometric mean", "Target", "Worst", "Target"], meanRows(results)),
    ...results.failures,
  ].join("\n");
}
