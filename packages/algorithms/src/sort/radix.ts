// A stable radix sort, a byte at a time from the least. It never waits for the space.
import { BOr, i32, parallelFor, parallelReduce, parallelScan } from "@granum/core";
import type { Job } from "../common/job.js";
import { digitAt, precedes } from "./digits.js";
import { byTeams, byThreads } from "./radix-passes.js";
import { moveRow, type Rows, spareFor, swapRows } from "./rows.js";

/** Reverses keys that descend, and gives the test for whether they are still out of order. */
function handleOrdered(job: Job, rows: Rows): () => boolean {
  const { keys, values } = rows;
  const type = keys.dtype.name;
  // Bit 0: some key falls. Bit 1: reversing would not sort them, or would swap the values of equal keys.
  const disorder = job.temporary(i32, []);
  parallelReduce(
    `${job.label}: survey`,
    job.range(keys.size - 1),
    (i) => {
      const falls = precedes(type, keys[i + 1], keys[i]);
      return (falls ? 1 : 0) | ((values ? !falls : precedes(type, keys[i], keys[i + 1])) ? 2 : 0);
    },
    { into: disorder, reducer: BOr },
  );
  parallelFor(`${job.label}: reverse`, job.range(keys.size >> 1), (i) => {
    if (disorder.value === 1) swapRows(rows, i, keys.size - 1 - i);
  });
  return () => {
    "use kernel";
    return disorder.value === 3;
  };
}

/** Sorts by the least `bytes` bytes of the keys. */
export function radixSort(job: Job, rows: Rows, bytes = rows.keys.dtype.bytes): void {
  const { size, dtype } = rows.keys;
  if (size < 2) return;
  const passes = job.space.capabilities.gpu ? byTeams : byThreads;
  const tile = passes.tileFor(rows);
  const tiles = Math.ceil(size / tile);
  const places = job.temporary(i32, [256 * tiles]);
  const total = job.temporary(i32, []);
  let [source, target] = [rows, spareFor(job, rows)];
  const isNeeded = handleOrdered(job, rows);
  for (let place = 0; place < bytes; place++) {
    const pass = { job, source, target, tile, tiles, places, digitOf: digitAt(dtype.name, place), isNeeded };
    passes.count(pass);
    parallelScan(
      `${job.label}: offsets`,
      job.range(places.size),
      (k) => places[k],
      (k, before) => places.set(k, before),
      { into: total },
    );
    passes.scatter(pass);
    [source, target] = [target, source];
  }
  if (source === rows) return;
  parallelFor(`${job.label}: copy back`, job.range(size), (i) => {
    if (isNeeded()) moveRow(rows, i, source, i);
  });
}
