// A sparse matrix as a list of coordinates.
import type { DType, Element, f64, i32, View } from "@granum/core";
import { Call, type Field, type RoutineOptions, requireField } from "../../common/index.js";
import { type CrsMatrix, requireFormat, requireMatrix, type SparseMatrix } from "../crs-matrix.js";
import { handOver } from "../resource.js";
import { rowOfEach } from "../structure/pattern.js";
import { compress } from "../structure/sort-and-merge.js";
import { Intake, type SparseIndices, type SparseOptions } from "./parts.js";

/** `values[k]` stands at `(rowIndices[k], columnIndices[k])`. The order is free, and repeats add up. */
export interface CooMatrix<D extends DType = f64> extends SparseMatrix<D> {
  readonly rowIndices: View<i32>;
  readonly columnIndices: View<i32>;
}

/** What a {@link CooMatrix} is made from. */
export interface CooParts<D extends DType = f64> {
  readonly rows: number;
  readonly columns: number;
  readonly rowIndices: SparseIndices;
  readonly columnIndices: SparseIndices;
  readonly values: View<D> | ArrayLike<Element<D>>;
}

/** Makes a matrix from coordinates, with the checks and the sharing of `crsMatrix`. */
export function cooMatrix<D extends DType>(
  label: string,
  dtype: D,
  parts: CooParts<D>,
  options: SparseOptions = {},
): CooMatrix<D> {
  return new Intake("cooMatrix", label, parts, options).run((intake) => {
    const [rows, columns] = [intake.extent("rows", parts.rows), intake.extent("columns", parts.columns)];
    const count = intake.lengthOf("rowIndices", parts.rowIndices);
    const other = intake.lengthOf("columnIndices", parts.columnIndices);
    if (other !== count) throw intake.malformed(`there are ${count} rowIndices but ${other} columnIndices.`, "shape");
    const values = intake.values(dtype, parts.values, count);
    const rowIndices = intake.indices("rowIndices", parts.rowIndices, rows, "row");
    const columnIndices = intake.indices("columnIndices", parts.columnIndices, columns, "column");
    return { label, dtype, rows, columns, rowIndices, columnIndices, values, space: values.space };
  });
}

/** Each row comes out in column order, with repeats added up in the order of the list. */
export async function cooToCrs<D extends Field>(A: CooMatrix<D>, options: RoutineOptions = {}): Promise<CrsMatrix<D>> {
  requireFormat("cooToCrs", A, "coo");
  requireField("cooToCrs", `A ("${A.label}")`, A.dtype);
  return new Call("cooToCrs", A, options).run((call) => compress(call, options.label ?? A.label, A, A.values));
}

/** A copy of the entries of `A`, in the order in which it stores them. */
export async function crsToCoo<D extends DType>(A: CrsMatrix<D>, options: RoutineOptions = {}): Promise<CooMatrix<D>> {
  requireMatrix("crsToCoo", A);
  return new Call("crsToCoo", A, options).run((call) => {
    const { dtype, rows, columns } = A;
    const rowIndices = rowOfEach(call, A);
    const [columnIndices, values] = [call.copyOf("columnIndices", A.entries), call.copyOf("values", A.values)];
    const matrix = { label: options.label ?? A.label, dtype, rows, columns, rowIndices, columnIndices, values };
    return handOver(call, { ...matrix, space: values.space }, rowIndices, columnIndices, values);
  });
}
