// A sparse matrix in compressed-row storage.
import {
  type DType,
  type Element,
  type ExecutionSpace,
  type f64,
  GranumError,
  i32,
  type MemorySpace,
  type View,
  viewFrom,
} from "@granum/core";
import { isView, requireView } from "../common/checks.js";
import { checkEntries, checkEntriesInPlace, checkRowMap, checkRowMapInPlace, malformed } from "./crs-checks.js";

/** Row `i` holds `values[k]` in column `entries[k]`, for `k` from `rowMap[i]` up to `rowMap[i + 1]`. */
export interface CrsMatrix<D extends DType = f64> extends Disposable {
  readonly label: string;
  readonly dtype: D;
  readonly rows: number;
  readonly columns: number;
  readonly rowMap: View<i32>;
  /** In any order within a row. Entries that share a column add up. */
  readonly entries: View<i32>;
  readonly values: View<D>;
  /** Where routines run when they are given this matrix. */
  readonly space: ExecutionSpace;
  /** Frees the views that were made from arrays. Views that were passed in stay the caller's. */
  dispose(): void;
}

/** What a {@link CrsMatrix} is made from. Arrays are copied, and views are shared. */
export interface CrsParts<D extends DType = f64> {
  readonly rows: number;
  readonly columns: number;
  readonly rowMap: View<i32> | ArrayLike<number> | ArrayLike<bigint>;
  readonly entries: View<i32> | ArrayLike<number> | ArrayLike<bigint>;
  readonly values: View<D> | ArrayLike<Element<D>>;
}

type Indices = View<i32> | ArrayLike<number>;

function lengthOf(label: string, name: string, part: unknown, dtype: DType): number {
  if (isView(part)) {
    requireView(`crsMatrix "${label}"`, name, part, 1, dtype);
    return part.size;
  }
  if (typeof part === "object" && part !== null && "length" in part) return part.length as number;
  throw malformed(label, `${name} must be an array or a view.`);
}

function narrowed(part: CrsParts["rowMap"]): Indices {
  if (isView(part) || typeof part[0] !== "bigint") return part as Indices;
  return Float64Array.from(part as ArrayLike<bigint>, Number);
}

/** The indices, where the host can read them at once. */
function onHost(indices: Indices): ArrayLike<number> | undefined {
  if (!isView(indices)) return indices;
  if (!indices.memory.hostAccessible) return undefined;
  const copy = new Int32Array(indices.size);
  for (let k = 0; k < copy.length; k++) copy[k] = indices.get(k);
  return copy;
}

function checkSizes<D extends DType>(label: string, dtype: D, parts: CrsParts<D>): number {
  for (const name of ["rows", "columns"] as const) {
    const extent = parts?.[name];
    if (Number.isInteger(extent) && extent >= 0 && extent < 2 ** 31 - 1) continue;
    throw malformed(label, `${name} is ${extent}, but must be an integer from 0 and below 2^31 - 1.`);
  }
  const offsets = lengthOf(label, "rowMap", parts.rowMap, i32);
  const entries = lengthOf(label, "entries", parts.entries, i32);
  const values = lengthOf(label, "values", parts.values, dtype);
  if (offsets !== parts.rows + 1) {
    throw malformed(label, `rowMap has ${offsets} offsets, but ${parts.rows} rows need ${parts.rows + 1}.`, "shape");
  }
  if (values !== entries) throw malformed(label, `there are ${entries} entries but ${values} values.`, "shape");
  return entries;
}

/**
 * Makes a sparse matrix, and refuses a malformed structure. A structure in a device's views is checked by a kernel,
 * so there the error comes with the next promise. Arrays go to `options.space`, or else to the space of the views.
 */
export function crsMatrix<D extends DType>(
  label: string,
  dtype: D,
  parts: CrsParts<D>,
  options: { space?: ExecutionSpace | MemorySpace } = {},
): CrsMatrix<D> {
  const entryCount = checkSizes(label, dtype, parts);
  const { rows, columns } = parts;
  const rowMap = narrowed(parts.rowMap);
  const entries = narrowed(parts.entries);

  const offsets = onHost(rowMap);
  if (offsets) checkRowMap(label, offsets, entryCount);
  else checkRowMapInPlace(label, rowMap as View<i32>, entryCount);
  const indices = onHost(entries);
  if (indices) checkEntries(label, indices, columns);
  else checkEntriesInPlace(label, entries as View<i32>, columns);

  const given = [parts.values, rowMap, entries].find(isView) as View | undefined;
  const space = options.space ?? given?.space;
  const owned: { dispose(): void }[] = [];
  const dispose = (): void => {
    for (const part of owned) part.dispose();
  };
  const toView = <E extends DType>(name: string, type: E, part: View<E> | ArrayLike<Element<E>>): View<E> => {
    if (isView(part)) return part as View<E>;
    const copy = viewFrom(`${label}.${name}`, type, part, { space });
    owned.push(copy);
    return copy;
  };
  try {
    const values = toView("values", dtype, parts.values);
    const structure = { rowMap: toView("rowMap", i32, rowMap), entries: toView("entries", i32, entries) };
    if (structure.rowMap.memory !== values.memory || structure.entries.memory !== values.memory) {
      throw new GranumError("space", `crsMatrix "${label}": its three parts must be in one memory space.`);
    }
    return {
      label,
      dtype,
      rows,
      columns,
      ...structure,
      values,
      space: values.space,
      dispose,
      [Symbol.dispose]: dispose,
    };
  } catch (error) {
    dispose();
    throw error;
  }
}

export function requireMatrix(routine: string, A: unknown): void {
  if (typeof A === "object" && A !== null && "rowMap" in A && "dtype" in A && isView(A.rowMap)) return;
  throw new GranumError("argument", `${routine}: A is not a sparse matrix. Make one with crsMatrix().`);
}

export function requireSquare(routine: string, A: CrsMatrix<DType>): void {
  requireMatrix(routine, A);
  if (A.rows === A.columns) return;
  throw new GranumError("shape", `${routine}: "${A.label}" is ${A.rows} x ${A.columns}, but must be square.`);
}
