// A sparse matrix of small dense blocks.
import { type DType, type Element, type f64, GranumError, i32, parallelFor, type View } from "@granum/core";
import { arithmeticOf, Call, type Field, type RoutineOptions } from "../../common/index.js";
import {
  type CrsMatrix,
  finishMatrix,
  requireCount,
  requireFormat,
  requireOperandMatrix,
  type SparseMatrix,
} from "../crs-matrix.js";
import { handOver } from "../resource.js";
import { analysisOf } from "../structure/analysis.js";
import { mergeCoordinates } from "../structure/merge.js";
import { allocateRows, type Pattern, requireRoom, rowOfEach, tabulate } from "../structure/pattern.js";
import { Intake, type SparseIndices, type SparseOptions } from "./parts.js";

/**
 * Compressed rows whose entries are square blocks. `rows` and `columns` count elements, and `blockRowMap` and
 * `blockEntries` count blocks. Element `(i, j)` of block `k` is `values[(k * blockSize + i) * blockSize + j]`.
 */
export interface BsrMatrix<D extends DType = f64> extends SparseMatrix<D> {
  readonly blockSize: number;
  readonly blockRowMap: View<i32>;
  readonly blockEntries: View<i32>;
}

/** What a {@link BsrMatrix} is made from. */
export interface BsrParts<D extends DType = f64> {
  readonly rows: number;
  readonly columns: number;
  readonly blockSize: number;
  readonly blockRowMap: SparseIndices;
  readonly blockEntries: SparseIndices;
  readonly values: View<D> | ArrayLike<Element<D>>;
}

const blockPatterns = new WeakMap<object, Pattern>();

/** The same object each time, so that its analysis is kept. */
export function blockPatternOf(A: Omit<BsrMatrix<DType>, "dispose" | typeof Symbol.dispose>): Pattern {
  const { rows, columns, blockSize, blockRowMap: rowMap, blockEntries: entries } = A;
  if (!blockPatterns.has(A))
    blockPatterns.set(A, { rows: rows / blockSize, columns: columns / blockSize, rowMap, entries });
  return blockPatterns.get(A) as Pattern;
}

function requireWholeBlocks(subject: string, rows: number, columns: number, blockSize: number): void {
  requireCount(subject, "blockSize", blockSize, 1, 1024);
  if (rows % blockSize === 0 && columns % blockSize === 0) return;
  throw new GranumError("shape", `${subject}: blocks of size ${blockSize} do not tile a ${rows} x ${columns} matrix.`);
}

/** Makes a matrix from blocks, with the checks and the sharing of `crsMatrix`. */
export function bsrMatrix<D extends DType>(
  label: string,
  dtype: D,
  parts: BsrParts<D>,
  options: SparseOptions = {},
): BsrMatrix<D> {
  return new Intake("bsrMatrix", label, parts, options).run((intake) => {
    const [rows, columns] = [intake.extent("rows", parts.rows), intake.extent("columns", parts.columns)];
    const { blockSize } = parts;
    requireWholeBlocks(`bsrMatrix "${label}"`, rows, columns, blockSize);
    const count = intake.lengthOf("blockEntries", parts.blockEntries);
    const values = intake.values(dtype, parts.values, count, blockSize ** 2);
    const blockRowMap = intake.offsets("blockRowMap", parts.blockRowMap, rows / blockSize, "block row", count);
    const blockEntries = intake.indices("blockEntries", parts.blockEntries, columns / blockSize, "block column");
    const matrix = { label, dtype, rows, columns, blockSize, blockRowMap, blockEntries, values, space: values.space };
    intake.own(analysisOf(blockPatternOf(matrix)));
    return matrix;
  });
}

/** Stores each block that holds an entry of `A`, padded with zeros. */
export async function crsToBsr<D extends Field>(
  A: CrsMatrix<D>,
  blockSize: number,
  options: RoutineOptions = {},
): Promise<BsrMatrix<D>> {
  requireOperandMatrix("crsToBsr", A);
  const { dtype, rows, columns } = A;
  requireWholeBlocks("crsToBsr", rows, columns, blockSize);
  const math = arithmeticOf(dtype);
  return new Call("crsToBsr", A, options).run(async (call) => {
    const rowOf = rowOfEach(call, A);
    const [rowIndices, columnIndices] = [rowOf, A.entries].map((indices) =>
      tabulate(call, "blocks", i32, indices.size, (k) => {
        "use kernel";
        return Math.floor(indices[k] / blockSize);
      }),
    );
    const list = { rows: rows / blockSize, columns: columns / blockSize, rowIndices, columnIndices };
    const { rowMap: blockRowMap, entries: blockEntries, order, starts } = await mergeCoordinates(call, list);
    requireRoom(call, blockEntries.size * blockSize ** 2);
    const values = call.temporary("values", dtype, [blockEntries.size * blockSize ** 2], { initialize: true });
    parallelFor(call.label, call.range(blockEntries.size), (block) => {
      for (let p = starts[block]; p < starts[block + 1]; p++) {
        const k = order[p];
        const place = (block * blockSize + (rowOf[k] % blockSize)) * blockSize + (A.entries[k] % blockSize);
        values[place] = math.add(values[place], A.values[k]);
      }
    });
    const { label = A.label } = options;
    const matrix = { label, dtype, rows, columns, blockSize, blockRowMap, blockEntries, values, space: values.space };
    return handOver(call, matrix, blockRowMap, blockEntries, values, analysisOf(blockPatternOf(matrix)));
  });
}

/** Every element of every block becomes an entry, zeros too. */
export async function bsrToCrs<D extends DType>(A: BsrMatrix<D>, options: RoutineOptions = {}): Promise<CrsMatrix<D>> {
  requireFormat("bsrToCrs", A, "bsr");
  const { blockSize, blockRowMap, blockEntries } = A;
  return new Call("bsrToCrs", A, options).run(async (call) => {
    const pattern = await allocateRows(call, A.rows, A.columns, (row) => {
      "use kernel";
      const blockRow = Math.floor(row / blockSize);
      return (blockRowMap[blockRow + 1] - blockRowMap[blockRow]) * blockSize;
    });
    const values = call.temporary("values", A.dtype, [A.values.size]);
    parallelFor(call.label, call.range(A.rows), (row) => {
      const blockRow = Math.floor(row / blockSize);
      let place = pattern.rowMap[row];
      for (let block = blockRowMap[blockRow]; block < blockRowMap[blockRow + 1]; block++) {
        for (let j = 0; j < blockSize; j++) {
          pattern.entries[place] = blockEntries[block] * blockSize + j;
          values[place] = A.values[(block * blockSize + (row % blockSize)) * blockSize + j];
          place = (place + 1) | 0;
        }
      }
    });
    return finishMatrix(call, options.label ?? A.label, pattern, values);
  });
}
