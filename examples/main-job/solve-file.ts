// Solves the matrix in a Matrix Market file on each space.
import { basename } from "node:path";
import { f64, finalize, GranumError, initialize, toArray } from "@granum/core";
import { readMatrixMarket } from "@granum/kernels";
import { onEachSpace } from "./each-space.js";
import { printTable, type Row } from "./measure.js";
import type { PlainMatrix } from "./plain-cg.js";
import { solve, systemOf } from "./solve.js";

const fastSpaces = ["serial", "threads", "native", "webgpu", "cuda"];
const mostEntriesInSoftware = 100_000;

function cannotSolve(file: string, reason: string): GranumError {
  return new GranumError(
    "numeric",
    `CG cannot solve ${file}: ${reason}. It needs a symmetric positive definite matrix.`,
  );
}

async function readSquare(file: string): Promise<PlainMatrix> {
  await initialize({ space: "serial" });
  try {
    const { rows, columns, dtype, rowMap, entries, values } = await readMatrixMarket(file);
    if (dtype !== f64) throw cannotSolve(file, "it is complex, and this solver is for real matrices");
    if (rows !== columns || rows === 0) throw cannotSolve(file, `it is ${rows} x ${columns}`);
    return { rows, rowMap: await toArray(rowMap), entries: await toArray(entries), values: await toArray(values) };
  } finally {
    await finalize();
  }
}

/** The reader leaves each row in column order. */
function entryAt({ rowMap, entries, values }: PlainMatrix, row: number, column: number): number {
  let [low, high] = [rowMap[row], rowMap[row + 1]];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (entries[middle] === column) return values[middle];
    if (entries[middle] < column) low = middle + 1;
    else high = middle;
  }
  return 0;
}

/** Catches at once what CG would find only after many iterations, or never. Counts from 1, as the file does. */
function checkSuitable(file: string, matrix: PlainMatrix): void {
  const { rows, rowMap, entries, values } = matrix;
  for (let row = 0; row < rows; row++) {
    const diagonal = entryAt(matrix, row, row);
    for (let k = rowMap[row]; k < rowMap[row + 1]; k++) {
      const [i, j, value] = [row + 1, entries[k] + 1, values[k]];
      if (!Number.isFinite(value)) throw cannotSolve(file, `entry (${i}, ${j}) is ${value}`);
      const mirror = entryAt(matrix, entries[k], row);
      // A general file of a symmetric matrix may differ from its transpose by rounding.
      if (Math.abs(value - mirror) > 1e-8 * Math.max(Math.abs(value), Math.abs(diagonal))) {
        throw cannotSolve(file, `entry (${i}, ${j}) is ${value}, but entry (${j}, ${i}) is ${mirror}`);
      }
    }
    if (diagonal === 0) throw cannotSolve(file, `its diagonal is 0 in row ${row + 1}`);
  }
}

export async function solveFile(file: string, only: string | undefined): Promise<void> {
  const matrix = await readSquare(file);
  checkSuitable(file, matrix);
  const system = await systemOf(basename(file), matrix);
  if (system.b.every((value) => value === 0)) throw cannotSolve(file, "it is singular");
  console.log(`${system.name}: ${matrix.rows} rows, ${matrix.values.length} entries`);

  const rows: Row[] = [];
  const passedOver: string[] = [];
  const notes = await onEachSpace(only ? [only] : fastSpaces, async (space) => {
    if (!only && space.capabilities.software && matrix.values.length > mostEntriesInSoftware) {
      passedOver.push(`Left out ${space.name}, which is too slow in software at this size. --space runs it anyway.`);
    } else {
      rows.push({ problem: system.name, space: space.name, ...(await solve(system, space.name)) });
    }
  });
  printTable(rows, [...notes, ...passedOver]);
}
