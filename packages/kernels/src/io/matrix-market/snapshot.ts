// A host copy of a sparse or dense matrix, which the writer reads in one way.
import { type DType, GranumError, toArray } from "@granum/core";
import { isView } from "../../common/index.js";
import { type CrsMatrix, requireMatrix } from "../../sparse/crs-matrix.js";
import { type AnyRank, anyRank, scalarsOf } from "../scalars.js";
import { tidyRows } from "./compress.js";
import { requireNumeric, type Values, valuesOfScalars } from "./values.js";

/** Row `i` has the values from `startOf(i)` up to `startOf(i + 1)`, in column order. */
export interface Snapshot extends Values {
  readonly dtype: DType;
  readonly dense: boolean;
  readonly rows: number;
  readonly columns: number;
  startOf(row: number): number;
  columnOf(k: number): number;
  /** Which value stands there, or -1. */
  find(row: number, column: number): number;
}

async function ofView(routine: string, source: AnyRank): Promise<Snapshot> {
  const { dtype, rank, label } = source;
  if (rank !== 1 && rank !== 2) {
    throw new GranumError("shape", `${routine}: "${label}" has rank ${rank}, but must have rank 1 or 2. Use .npy.`);
  }
  const [rows, columns = 1] = source.extents;
  return {
    ...valuesOfScalars(await scalarsOf(source), dtype),
    ...{ dtype, dense: true, rows, columns },
    startOf: (row) => row * columns,
    columnOf: (k) => k % columns,
    find: (row, column) => row * columns + column,
  };
}

async function ofSparse(A: CrsMatrix<DType>): Promise<Snapshot> {
  const { dtype, rows, columns } = A;
  const [offsets, indices, scalars] = await Promise.all([
    toArray(A.rowMap),
    toArray(A.entries),
    scalarsOf(anyRank(A.values)),
  ]);
  const { numbers, width } = valuesOfScalars(scalars, dtype);
  const { rowMap, entries, values } = tidyRows({ rowMap: offsets, entries: indices, values: numbers }, width);
  function find(row: number, column: number): number {
    let [low, high] = [rowMap[row], rowMap[row + 1]];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (entries[middle] === column) return middle;
      if (entries[middle] < column) low = middle + 1;
      else high = middle;
    }
    return -1;
  }
  const [startOf, columnOf] = [(row: number): number => rowMap[row], (k: number): number => entries[k]];
  return { numbers: values, width, dtype, dense: false, rows, columns, startOf, columnOf, find };
}

export function snapshotOf(routine: string, source: CrsMatrix<DType> | AnyRank): Promise<Snapshot> {
  if (!isView(source)) requireMatrix(routine, source);
  requireNumeric(routine, source.dtype);
  return isView(source) ? ofView(routine, source as AnyRank) : ofSparse(source);
}
