// Splits a rank's rows into the block of the columns that it owns, and the rest.
import { type DType, i32, parallelFor, rangePolicy, toArray, view, viewFrom } from "@granum/core";
import { type CrsMatrix, crsMatrix } from "@granum/kernels/sparse";

export interface Split<D extends DType> {
  readonly own: CrsMatrix<D>;
  /** Its column `k` is column `ghosts[k]` of the whole. */
  readonly foreign: CrsMatrix<D>;
  /** In rising order, and so by owner. */
  readonly ghosts: Int32Array;
}

/** The rank owns the columns from `begin`, one for each row. What must be freed later is added to `owned`. */
export async function splitRows<D extends DType>(
  A: CrsMatrix<D>,
  begin: number,
  owned: Disposable[],
): Promise<Split<D>> {
  const [rowMap, entries] = await Promise.all([toArray(A.rowMap), toArray(A.entries)]);
  const { rows, space, dtype, values } = A;
  const isOwn = (column: number): boolean => column >= begin && column < begin + rows;
  const ghosts = Int32Array.from(new Set(entries.filter((column) => !isOwn(column)))).sort();
  const ghostOf = new Map(Array.from(ghosts, (column, k) => [column, k]));

  function part(name: string, columns: number, renumber: (column: number) => number | undefined): CrsMatrix<D> {
    const label = `${A.label}.${name}`;
    const offsets = new Int32Array(rows + 1);
    const [kept, origins] = [new Int32Array(entries.length), new Int32Array(entries.length)];
    let count = 0;
    for (let row = 0; row < rows; row++) {
      for (let k = rowMap[row]; k < rowMap[row + 1]; k++) {
        const column = renumber(entries[k]);
        if (column === undefined) continue;
        kept[count] = column;
        origins[count++] = k;
      }
      offsets[row + 1] = count;
    }
    const picked = view(`${label}.values`, dtype, [count], { space, initialize: false });
    owned.push(picked);
    const from = viewFrom(`${label}.origins`, i32, origins.subarray(0, count), { space });
    parallelFor(`${label} values`, rangePolicy(0, count, { space }), (k) => {
      picked[k] = values[from[k]];
    });
    from.dispose();
    const matrix = crsMatrix(
      label,
      dtype,
      { rows, columns, rowMap: offsets, entries: kept.subarray(0, count), values: picked },
      { space },
    );
    owned.push(matrix);
    return matrix;
  }

  return {
    own: part("own", rows, (column) => (isOwn(column) ? column - begin : undefined)),
    foreign: part("foreign", ghosts.length, (column) => ghostOf.get(column)),
    ghosts,
  };
}
