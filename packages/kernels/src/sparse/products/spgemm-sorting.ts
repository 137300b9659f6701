// Sparse products for a GPU, and for matrices too wide for dense rows. The structure comes from listing the place of
// every product and merging the list, a batch of rows at a time. The values then find their places by bisection.
import { deepCopy, i32, parallelFor, toArray, type View } from "@granum/core";
import { arithmeticOf, Call, type Field } from "../../common/index.js";
import type { CrsMatrix } from "../crs-matrix.js";
import { mergeCoordinates } from "../structure/merge.js";
import {
  accumulate,
  findEntry,
  mostEntries,
  type Pattern,
  requireRoom,
  runAt,
  tabulate,
} from "../structure/pattern.js";
import { forEachProduct } from "./spgemm-dense-rows.js";

/** A batch takes about 40 bytes for each product. */
const productsPerBatch = 2 ** 23;

/** The rows at which batches start, and then the number of rows. */
async function cutBatches(call: Call, A: Pattern, B: Pattern): Promise<number[]> {
  const counts = tabulate(call, "products", i32, A.rows, (row) => {
    "use kernel";
    let count = 0;
    for (let k = A.rowMap[row]; k < A.rowMap[row + 1]; k++)
      count += B.rowMap[A.entries[k] + 1] - B.rowMap[A.entries[k]];
    return Math.min(count, mostEntries);
  });
  const cuts = [0];
  let filled = 0;
  for (const [row, count] of (await toArray(counts)).entries()) {
    if (filled > 0 && filled + count > productsPerBatch) {
      cuts.push(row);
      filled = 0;
    }
    filled += count;
  }
  return [...cuts, A.rows];
}

/** `rowMap` is the batch's part of the row map of `A`, which covers its entries from `first` up to `end`. */
async function batchPattern(
  call: Call,
  A: Pattern,
  B: Pattern,
  { rowMap, first, end }: { rowMap: View<i32>; first: number; end: number },
): Promise<Pattern> {
  const offsets = tabulate(call, "offsets", i32, end - first + 1, (k) => {
    "use kernel";
    return first + k < end ? B.rowMap[A.entries[first + k] + 1] - B.rowMap[A.entries[first + k]] : 0;
  });
  const count = await accumulate(call, offsets);
  const [rowIndices, columnIndices] = ["rows", "columns"].map((name) => call.temporary(name, i32, [count]));
  parallelFor(`${call.label} expand`, call.range(count), (product) => {
    const k = runAt(offsets, product);
    rowIndices[product] = runAt(rowMap, first + k);
    columnIndices[product] = B.entries[B.rowMap[A.entries[first + k]] + product - offsets[k]];
  });
  return mergeCoordinates(call, { rows: rowMap.size - 1, columns: B.columns, rowIndices, columnIndices });
}

export async function productPattern(call: Call, A: Pattern, B: Pattern): Promise<Pattern> {
  const cuts = await cutBatches(call, A, B);
  const starts = await toArray(A.rowMap);
  const rowMap = call.temporary("rowMap", i32, [A.rows + 1]);
  const pieces: { entries: View<i32>; offset: number }[] = [];
  let total = 0;
  for (let batch = 0; batch + 1 < cuts.length; batch++) {
    const [firstRow, endRow] = [cuts[batch], cuts[batch + 1]];
    const part = { rowMap: A.rowMap.subview([firstRow, endRow + 1]), first: starts[firstRow], end: starts[endRow] };
    await new Call(call.routine, call, call).run(async (inner) => {
      const made = await batchPattern(inner, A, B, part);
      const offset = total;
      total += made.entries.size;
      requireRoom(call, total);
      parallelFor(`${call.label} rows`, call.range(made.rowMap.size), (row) => {
        rowMap[firstRow + row] = offset + made.rowMap[row];
      });
      pieces.push({ entries: call.own(inner.keep(made.entries)), offset });
    });
  }
  const entries = call.temporary("entries", i32, [total]);
  for (const piece of pieces)
    void deepCopy(entries.subview([piece.offset, piece.offset + piece.entries.size]), piece.entries);
  return { rows: A.rows, columns: B.columns, rowMap, entries };
}

export function refillBySearch<D extends Field>(call: Call, A: CrsMatrix<D>, B: CrsMatrix<D>, C: CrsMatrix<D>): void {
  const math = arithmeticOf(A.dtype);
  parallelFor(call.label, call.range(A.rows), (row) => {
    const end = C.rowMap[row + 1];
    for (let k = C.rowMap[row]; k < end; k++) C.values[k] = math.zero();
    forEachProduct(A, B, row, (k) => (j) => {
      const place = findEntry(C, row, B.entries[j]);
      C.values[place] = math.add(C.values[place], math.mul(A.values[k], B.values[j]));
    });
  });
}
