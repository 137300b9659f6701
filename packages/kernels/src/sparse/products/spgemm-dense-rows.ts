// Sparse products for a CPU. Each thread gathers a row of the result in arrays as wide as the matrix: one bit and one
// sum for each column. The bits give the columns in order, with little left to sort.
import { i32, parallelFor, rangePolicy, threadIndex, type View } from "@granum/core";
import { arithmeticOf, type Call, type Field } from "../../common/index.js";
import type { CrsMatrix } from "../crs-matrix.js";
import { accumulate, type Pattern } from "../structure/pattern.js";

/** A page between the threads' arrays, as a processor prefetches well beyond a cache line. */
const padding = 1024;
/** Ciura's gaps for Shell's sort, carried on by a factor of about 2.25. */
const gaps = [1, 4, 10, 23, 57, 132, 301, 701, 1577, 3548, 7983, 17961, 40412, 90927, 204585, 460316, 1035711];

/** Whether such arrays are small, or in proportion to the operands. */
export function suitsDenseRows(call: Call, A: Pattern, B: Pattern): boolean {
  const allowed = Math.max(2 ** 24, 2 * (A.entries.size + B.entries.size));
  return !call.gpu && call.space.concurrency * B.columns <= Math.min(allowed, 2 ** 28);
}

function perThread<D extends Field | i32>(call: Call, name: string, dtype: D, size: number): View<D, 2> {
  return call.temporary(name, dtype, [call.space.concurrency, size + padding], { initialize: true, layout: "right" });
}

function sortStart(list: View<i32>, count: number): void {
  "use kernel";
  let stage = 0;
  while (stage + 1 < gaps.length && gaps[stage + 1] * 8 < count) stage++;
  for (; stage >= 0; stage--) {
    const gap = gaps[stage] | 0;
    for (let i = gap; i < count; i++) {
      const item = list[i];
      let hole = i;
      for (; hole >= gap; hole = (hole - gap) | 0) {
        const before = list[hole - gap];
        if (before <= item) break;
        list[hole] = before;
      }
      list[hole] = item;
    }
  }
}

/** Calls `visit` with each pair of entries whose product goes to `row`. */
export function forEachProduct(A: Pattern, B: Pattern, row: number, visit: (k: number) => (j: number) => void): void {
  "use kernel";
  const endOfRow = A.rowMap[row + 1];
  for (let k = A.rowMap[row]; k < endOfRow; k++) {
    const inner = A.entries[k];
    const end = B.rowMap[inner + 1];
    const visitPair = visit(k);
    for (let j = B.rowMap[inner]; j < end; j++) visitPair(j);
  }
}

/** A set of columns: a bit for each, a bit for each word of those, and a list of the groups of 1024 that are in use. */
interface ColumnSet {
  readonly words: View<i32>;
  readonly groups: View<i32>;
  readonly used: View<i32>;
  usedCount: number;
}

function insert(set: ColumnSet, column: number): void {
  "use kernel";
  const word = set.words[column >> 5];
  if ((word & (1 << column)) !== 0) return;
  set.words[column >> 5] = word | (1 << column);
  const group = set.groups[column >> 10];
  set.groups[column >> 10] = group | (1 << (column >> 5));
  set.used[set.usedCount] = column >> 10;
  set.usedCount = (set.usedCount + (group === 0 ? 1 : 0)) | 0;
}

/** Clears `words[place]`, and visits the numbers that its bits stood for, in order. */
function drainWord(words: View<i32>, place: number, visit: (member: number) => void): void {
  "use kernel";
  for (let word = words[place]; word !== 0; word &= word - 1) visit((place << 5) | (31 - Math.clz32(word & -word)));
  words[place] = 0;
}

/** Empties the set, and visits its columns in order. */
function drain(
  { words, groups, used, usedCount }: ColumnSet,
  groupCount: number,
  visit: (column: number) => void,
): void {
  "use kernel";
  const scansAll = usedCount * 16 > groupCount;
  if (!scansAll) sortStart(used, usedCount);
  for (let t = 0; t < (scansAll ? groupCount : usedCount); t++) {
    drainWord(groups, scansAll ? t : used[t], (place) => drainWord(words, place, visit));
  }
}

/** The structure and the values together. */
export async function multiplyByDenseRows<D extends Field>(
  call: Call,
  A: CrsMatrix<D>,
  B: CrsMatrix<D>,
): Promise<{ pattern: Pattern; values: View<D> }> {
  const math = arithmeticOf(A.dtype);
  const { rows } = A;
  const range = rangePolicy(0, rows, { space: call.space, schedule: "dynamic" });
  const rowMap = call.temporary("rowMap", i32, [rows + 1]);
  // For each column, one more than the last row that met it.
  const allStamps = perThread(call, "stamps", i32, B.columns);
  parallelFor(`${call.label} count`, range, (row) => {
    const stamps = allStamps[threadIndex()];
    let length = 0;
    forEachProduct(A, B, row, () => (j) => {
      const column = B.entries[j];
      length = (length + (stamps[column] === row + 1 ? 0 : 1)) | 0;
      stamps[column] = row + 1;
    });
    rowMap[row] = length;
  });

  const entries = call.temporary("entries", i32, [await accumulate(call, rowMap)]);
  const values = call.temporary("values", A.dtype, [entries.size]);
  const groupCount = Math.ceil(B.columns / 1024);
  const allSums = perThread(call, "sums", A.dtype, B.columns);
  const allWords = perThread(call, "words", i32, 32 * groupCount);
  const [allGroups, allUsed] = ["groups", "used"].map((name) => perThread(call, name, i32, groupCount + 1));
  parallelFor(call.label, range, (row) => {
    const thread = threadIndex();
    const sums = allSums[thread] as View<D>;
    const columns = { words: allWords[thread], groups: allGroups[thread], used: allUsed[thread], usedCount: 0 };
    forEachProduct(A, B, row, (k) => {
      const factor = A.values[k];
      return (j) => {
        const column = B.entries[j];
        const before = sums[column];
        sums[column] = math.add(before, math.mul(factor, B.values[j]));
        // Any other sum shows that the column is in the set already.
        if (math.isZero(before)) insert(columns, column);
      };
    });
    let next = rowMap[row];
    drain(columns, groupCount, (column) => {
      entries[next] = column;
      values[next] = sums[column];
      sums[column] = math.zero();
      next = (next + 1) | 0;
    });
  });
  return { pattern: { rows, columns: B.columns, rowMap, entries }, values };
}

/** New values for a product whose structure is known. */
export function refillByDenseRows<D extends Field>(
  call: Call,
  A: CrsMatrix<D>,
  B: CrsMatrix<D>,
  C: CrsMatrix<D>,
): void {
  const math = arithmeticOf(A.dtype);
  const allSums = perThread(call, "sums", A.dtype, B.columns);
  parallelFor(call.label, rangePolicy(0, A.rows, { space: call.space, schedule: "dynamic" }), (row) => {
    const sums = allSums[threadIndex()] as View<D>;
    forEachProduct(A, B, row, (k) => {
      const factor = A.values[k];
      return (j) => {
        const column = B.entries[j];
        sums[column] = math.add(sums[column], math.mul(factor, B.values[j]));
      };
    });
    const end = C.rowMap[row + 1];
    for (let k = C.rowMap[row]; k < end; k++) {
      const column = C.entries[k];
      C.values[k] = sums[column];
      sums[column] = math.zero();
    }
  });
}
