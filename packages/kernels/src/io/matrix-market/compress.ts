// Turns a file's entries into compressed rows: mirrored, in column order, and with repeats added up.
import type { Entries } from "./entries.js";

export interface CompressedRows {
  readonly rowMap: Int32Array;
  readonly entries: Int32Array;
  /** One number for each entry, or two for a complex one. */
  readonly values: Float64Array;
}

/** The factors on the real and the imaginary part of an entry's mirror image. */
const mirrors = { general: undefined, symmetric: [1, 1], "skew-symmetric": [-1, -1], hermitian: [1, -1] } as const;

function groupByRow({ header, length, positions, values: listed, width }: Entries): CompressedRows {
  const mirror = mirrors[header.symmetry];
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
    place(k, row, column, mirrors.symmetric);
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

export function compress(listed: Entries): CompressedRows {
  const { width, header } = listed;
  const grouped = groupByRow(listed);
  const { rowMap, entries, values } = grouped;
  let kept = 0;
  for (let row = 0; row < header.rows; row++) {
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
  rowMap[header.rows] = kept;
  return { rowMap, entries: entries.subarray(0, kept), values: values.subarray(0, width * kept) };
}
