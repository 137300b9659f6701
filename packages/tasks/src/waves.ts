// Sorts a dependency graph into waves, in time linear in its size.
import { GranumError } from "@granum/core";

export interface Waves {
  /** Wave `w` is `order[starts[w]]` up to `order[starts[w + 1]]`, ascending. */
  readonly order: Int32Array;
  readonly starts: readonly number[];
}

const mostItemsShown = 12;

function checkGraph(rowMap: ArrayLike<number>, entries: ArrayLike<number>): void {
  const count = rowMap.length - 1;
  const refuse = (problem: string): GranumError => new GranumError("argument", `A work graph's ${problem}`);
  if (rowMap[0] !== 0 || rowMap[count] !== entries.length) {
    throw refuse(`rowMap runs from ${rowMap[0]} to ${rowMap[count]}. It must run from 0 to ${entries.length}.`);
  }
  for (let item = 1; item <= count; item++) {
    if (Number.isInteger(rowMap[item]) && rowMap[item] >= rowMap[item - 1]) continue;
    throw refuse(`rowMap[${item}] is ${rowMap[item]}. It must be a whole number, ${rowMap[item - 1]} or more.`);
  }
  for (let k = 0; k < entries.length; k++) {
    if (Number.isInteger(entries[k]) && entries[k] >= 0 && entries[k] < count) continue;
    throw refuse(`entries[${k}] is ${entries[k]}. It must be an item, from 0 to ${count - 1}.`);
  }
}

/** Every item that still waits does so for another that waits, so walking backwards must meet a cycle. */
function findCycle(rowMap: ArrayLike<number>, entries: ArrayLike<number>, waiting: Int32Array): number[] {
  const awaited = new Int32Array(waiting.length);
  for (let item = 0; item < waiting.length; item++) {
    if (waiting[item] > 0) for (let k = rowMap[item]; k < rowMap[item + 1]; k++) awaited[entries[k]] = item;
  }
  let start = waiting.findIndex((count) => count > 0);
  for (const seen = new Uint8Array(waiting.length); !seen[start]; start = awaited[start]) seen[start] = 1;
  const cycle = [start];
  for (let item = awaited[start]; item !== start; item = awaited[item]) cycle.push(item);
  return [start, ...cycle.reverse()];
}

export function sortIntoWaves(rowMap: ArrayLike<number>, entries: ArrayLike<number>): Waves {
  checkGraph(rowMap, entries);
  const count = rowMap.length - 1;
  const waiting = new Int32Array(count);
  for (let k = 0; k < entries.length; k++) waiting[entries[k]]++;
  const order = new Int32Array(count);
  let end = 0;
  for (let item = 0; item < count; item++) if (waiting[item] === 0) order[end++] = item;

  const starts = [0];
  for (let begin = 0; begin < end; begin = starts[starts.length - 1]) {
    starts.push(end);
    for (const item of order.subarray(begin, end).sort()) {
      for (let k = rowMap[item]; k < rowMap[item + 1]; k++) if (--waiting[entries[k]] === 0) order[end++] = entries[k];
    }
  }
  if (end === count) return { order, starts };
  const cycle = findCycle(rowMap, entries, waiting);
  const shown = cycle.length > mostItemsShown ? [...cycle.slice(0, mostItemsShown - 1), "…", cycle[0]] : cycle;
  throw new GranumError("argument", `The work graph has a cycle: ${shown.join(" → ")}. Remove one of these edges.`);
}
