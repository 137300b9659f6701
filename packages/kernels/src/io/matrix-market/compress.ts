// Turns a file's entries into compressed rows or a dense matrix: mirrored, and with repeats added up.
import type { Entries } from "./entries.js";
import type { Banner } from "./header.js";

export interface CompressedRows {
  readonly rowMap: Int32Array;
  readonly entries: Int32Array;
  /** One number for each entry, or two: see `Values`. */
  readonly values: Float64Array;
}

const asListed = [1, 1];

/** The factors on the real and the imaginary part of an entry's mirror image. */
export function mirrorOf({ field, symmetry }: Banner): readonly number[] | undefined {
  if (symmetry === "general") return undefined;
  if (symmetry === "skew-symmetric") return [-1, -1];
  return symmetry === "hermitian" && field === "complex" ? [1, -1] : asListed;
}

function groupByRow({ header, length, positions, values: listed, width }: Entries): CompressedRows {
  const mirror = mirrorOf(header);
  const rowMap = new Int32Array(header.rows + 1);
  for (let k = 0; k < length; k++) {
    const [row, column] = [positions[2 * k], positions[2 * k + 1]];
    rowMap[row + 1]++;
    if (mirror && row !== column) rowMap[column + 1]++;
  }
  for (let row = 0; row < header.rows; row++) rowMap[row + 1] += rowMap[row];

  const entries = new Int32Array(rowMap[header.rows]);
  const values = new Float64Array(width * entries.length);
  const next = rowMap.slice();
  const place = (k: number, row: number, column: number, factors: readonly number[]): void => {
    const at = next[row]++;
    entries[at] = column;
    for (let part = 0; part < width; part++) values[width * at + part] = factors[part] * listed[width * k + part];
  };
  for (let k = 0; k < length; k++) {
    const [row, column] = [positions[2 * k], positions[2 * k + 1]];
    place(k, row, column, asListed);
    if (mirror && row !== column) place(k, column, row, mirror);
  }
  return { rowMap, entries, values };
}

function sortRow({ entries, values }: CompressedRows, width: number, start: number, end: number): void {
  let sorted = true;
  for (let k = start + 1; k < end && sorted; k++) sorted = entries[k - 1] <= entries[k];
  if (sorted) return;
  const columns = entries.slice(start, end);
  const parts = values.slice(width * start, width * end);
  const order = Array.from(columns.keys()).sort((a, b) => columns[a] - columns[b]);
  for (const [offset, from] of order.entries()) {
    entries[start + offset] = columns[from];
    for (let part = 0; part < width; part++) values[width * (start + offset) + part] = parts[width * from + part];
  }
}

/** Puts each row in column order and adds up its repeats, in place. */
export function tidyRows(grouped: CompressedRows, width: number): CompressedRows {
  const { rowMap, entries, values } = grouped;
  const rows = rowMap.length - 1;
  let kept = 0;
  for (let row = 0; row < rows; row++) {
    const [start, end] = [rowMap[row], rowMap[row + 1]];
    sortRow(grouped, width, start, end);
    rowMap[row] = kept;
    for (let k = start; k < end; k++) {
      const repeats = k > start && entries[k] === entries[kept - 1];
      if (!repeats) entries[kept++] = entries[k];
      for (let part = 0; part < width; part++) {
        const at = width * (kept - 1) + part;
        values[at] = repeats ? values[at] + values[width * k + part] : values[width * k + part];
      }
    }
  }
  rowMap[rows] = kept;
  return { rowMap, entries: entries.subarray(0, kept), values: values.subarray(0, width * kept) };
}

export function compress(listed: Entries): CompressedRows {
  return tidyRows(groupByRow(listed), listed.width);
}

/** Every element, in row-major order. */
export function spread({ header, length, positions, values: listed, width }: Entries): Float64Array {
  const mirror = mirrorOf(header);
  const values = new Float64Array(width * header.rows * header.columns);
  const place = (k: number, row: number, column: number, factors: readonly number[]): void => {
    for (let part = 0; part < width; part++) {
      const at = width * (row * header.columns + column) + part;
      const value = factors[part] * listed[width * k + part];
      // Adding to a zero would lose the sign of -0.
      values[at] = values[at] === 0 ? value : values[at] + value;
    }
  };
  for (let k = 0; k < length; k++) {
    const [row, column] = [positions[2 * k], positions[2 * k + 1]];
    place(k, row, column, asListed);
    if (mirror && row !== column) place(k, column, row, mirror);
  }
  return values;
}
