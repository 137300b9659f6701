// Checks that a compressed-row structure is well formed.
import { GranumError, type i32, parallelFor, rangePolicy, type View } from "@granum/core";

export function malformed(label: string, problem: string, code: "argument" | "shape" = "argument"): GranumError {
  return new GranumError(code, `crsMatrix "${label}": ${problem}`);
}

export function checkRowMap(label: string, rowMap: ArrayLike<number>, entryCount: number): void {
  if (rowMap[0] !== 0) throw malformed(label, `rowMap[0] is ${rowMap[0]}, but must be 0. Positions count from 0.`);
  for (let row = 1; row < rowMap.length; row++) {
    if (Number.isInteger(rowMap[row]) && rowMap[row] >= rowMap[row - 1]) continue;
    throw malformed(
      label,
      `rowMap[${row}] is ${rowMap[row]}, after ${rowMap[row - 1]}. Offsets are integers that never go down.`,
    );
  }
  const end = rowMap[rowMap.length - 1];
  if (end !== entryCount) throw malformed(label, `rowMap ends at ${end}, but there are ${entryCount} entries.`);
}

export function checkEntries(label: string, entries: ArrayLike<number>, columns: number): void {
  for (let k = 0; k < entries.length; k++) {
    const column = entries[k];
    if (Number.isInteger(column) && column >= 0 && column < columns) continue;
    throw malformed(label, `entries[${k}] is ${column}, but a column is an integer from 0 and below ${columns}.`);
  }
}

// The host cannot read a device's views without waiting, so there a kernel makes the same checks.

export function checkRowMapInPlace(label: string, rowMap: View<i32>, entryCount: number): void {
  const last = rowMap.size - 1;
  parallelFor(`crsMatrix ${label}`, rangePolicy(0, rowMap.size, { space: rowMap.space }), (row) => {
    if (row === 0 && rowMap[row] !== 0) throw new Error("rowMap must start at 0.");
    if (row === last && rowMap[row] !== entryCount) throw new Error("rowMap must end at the number of entries.");
    if (row < last && rowMap[row + 1] < rowMap[row]) throw new Error("rowMap must never go down.");
  });
}

export function checkEntriesInPlace(label: string, entries: View<i32>, columns: number): void {
  parallelFor(`crsMatrix ${label}`, rangePolicy(0, entries.size, { space: entries.space }), (k) => {
    if (entries[k] < 0 || entries[k] >= columns) throw new Error("Each of entries must be a column of the matrix.");
  });
}
