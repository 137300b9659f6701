// The 7-point Laplacian on a cube of grid points, held at zero beyond its faces.
import type { PlainMatrix } from "./plain-cg.js";

export function poissonMatrix(side: number): PlainMatrix {
  const rows = side ** 3;
  const rowMap = new Int32Array(rows + 1);
  const entries = new Int32Array(7 * rows - 6 * side ** 2);
  const values = new Float64Array(entries.length);
  const strides = [1, side, side ** 2];
  const stridesDown = strides.toReversed();
  let count = 0;
  const add = (column: number, value: number): void => {
    entries[count] = column;
    values[count++] = value;
  };
  for (let row = 0; row < rows; row++) {
    for (const stride of stridesDown) if (Math.floor(row / stride) % side > 0) add(row - stride, -1);
    add(row, 6);
    for (const stride of strides) if (Math.floor(row / stride) % side < side - 1) add(row + stride, -1);
    rowMap[row + 1] = count;
  }
  return { rows, rowMap, entries, values };
}
