// Sparse products for a CPU. Each thread gathers a row of the result in arrays as wide as the matrix: one bit and one
// sum for each column. Sorting the words of bits that a row touched is cheaper than sorting its columns.
import { bits, i32, parallelFor, rangePolicy, threadIndex, type View } from "@granum/core";
import { arithmeticOf, type Call, type Field } from "../../common/index.js";
import type { CrsMatrix } from "../crs-matrix.js";
import { accumulate, type Pattern } from "../structure/pattern.js";

/** Keeps the threads' arrays off each other's cache lines. */
const padding = 32;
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

/** Sets the bit of `column`, and gives the new length of the list of words that are not 0. */
function mark(words: View<i32>, touched: View<i32>, count: number, column: number): number {
  "use kernel";
  const place = column >> 5;
  const old = words[place];
  words[place] = old | (1 << column);
  touched[count] = place;
  return (count + (old === 0 ? 1 : 0)) | 0;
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
  const [allWords, allTouched] = ["words", "touched"].map((name) => perThread(call, name, i32, (B.columns >> 5) + 2));
  const rowMap = call.temporary("rowMap", i32, [rows + 1]);
  parallelFor(`${call.label} count`, range, (row) => {
    const [words, touched] = [allWords[threadIndex()], allTouched[threadIndex()]];
    let count = 0;
    forEachProduct(A, B, row, () => (j) => {
      count = mark(words, touched, count, B.entries[j]);
    });
    let length = 0;
    for (let t = 0; t < count; t++) {
      length = (length + bits.popcount(words[touched[t]])) | 0;
      words[touched[t]] = 0;
    }
    rowMap[row] = length;
  });

  const entries = call.temporary("entries", i32, [await accumulate(call, rowMap)]);
  const values = call.temporary("values", A.dtype, [entries.size]);
  const allSums = perThread(call, "sums", A.dtype, B.columns);
  parallelFor(call.label, range, (row) => {
    const [words, touched] = [allWords[threadIndex()], allTouched[threadIndex()]];
    const sums = allSums[threadIndex()] as View<D>;
    let count = 0;
    forEachProduct(A, B, row, (k) => {
      const factor = A.values[k];
      return (j) => {
        const column = B.entries[j];
        count = mark(words, touched, count, column);
        sums[column] = math.add(sums[column], math.mul(factor, B.values[j]));
      };
    });
    sortStart(touched, count);
    let next = rowMap[row];
    for (let t = 0; t < count; t++) {
      const place = touched[t];
      for (let word = words[place]; word !== 0; word &= word - 1) {
        const column = (place << 5) | (31 - Math.clz32(word & -word));
        entries[next] = column;
        values[next] = sums[column];
        sums[column] = math.zero();
        next = (next + 1) | 0;
      }
      words[place] = 0;
    }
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
