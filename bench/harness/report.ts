// The table of outcomes.
import Table from "cli-table3";
import type { Outcome } from "./run-case.js";

const figure = (value: number): string => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
const verdict = (target: string, met: boolean): string => `${target} ${met ? "met" : "MISSED"}`;

function rowsOf({ case: name, space, unit, value, atMost, comparisons }: Outcome): string[][] {
  const own = [name, space, `${figure(value)} ${unit}`];
  const limit = atMost === undefined ? "" : verdict(`<= ${atMost} ${unit}`, value <= atMost);
  if (comparisons.length === 0) return [[...own, "", "", limit]];
  return comparisons.map(({ peer, value: theirs, ratio, target }, k) => [
    ...(k === 0 ? own : own.map(() => "")),
    `${peer} ${figure(theirs)}`,
    ratio.toFixed(2),
    target === undefined ? (k === 0 ? limit : "") : verdict(`>= ${target}`, ratio >= target),
  ]);
}

export function formatOutcomes(outcomes: readonly Outcome[]): string {
  const head = ["Case", "Space", "Granum", "Peer", "Speed ratio", "Target"];
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...outcomes.flatMap(rowsOf));
  return table.toString();
}
