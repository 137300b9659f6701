// Reads a Matrix Market file into a sparse matrix.
import {
  type Complex,
  c64,
  c128,
  type DType,
  type ExecutionSpace,
  f32,
  f64,
  GranumError,
  type MemorySpace,
} from "@granum/core";
import { type CrsMatrix, crsMatrix } from "../../sparse/crs-matrix.js";
import { chunksOf, type FileSource, isPath, nameOf } from "../source.js";
import { compress } from "./compress.js";
import { Entries } from "./entries.js";
import { type Banner, missingBanner, readBanner, readSizes } from "./header.js";
import { Scanner } from "./scanner.js";

/** Options of {@link readMatrixMarket}. */
export interface ReadOptions<D extends DType = f64> {
  /** f32, f64, c64 or c128. Default: f64, or c128 for a complex file. */
  readonly dtype?: D;
  readonly space?: ExecutionSpace | MemorySpace;
  /** Default: the file's name. */
  readonly label?: string;
}

async function readEntries(source: FileSource): Promise<Entries> {
  const scanner = new Scanner(nameOf(source));
  let banner: Banner | undefined;
  let entries: Entries | undefined;
  const readLines = (piece: string, isLast: boolean): void => {
    scanner.feed(piece, isLast);
    while (scanner.hasLine()) {
      if (!banner) banner = readBanner(scanner);
      else if (scanner.atEnd()) scanner.takeLine();
      else if (entries) entries.readLine();
      else entries = new Entries(readSizes(scanner, banner), scanner);
    }
  };
  const decoder = new TextDecoder();
  for await (const chunk of chunksOf(source)) readLines(decoder.decode(chunk, { stream: true }), false);
  readLines(decoder.decode(), true);

  if (!banner) throw missingBanner(scanner, 1);
  if (!entries) throw scanner.error("the file ends before the line that gives its size.", scanner.line - 1);
  entries.finish();
  return entries;
}

function asComplex(values: Float64Array, width: number): Complex[] {
  const element = (k: number): Complex => ({ re: values[width * k], im: width === 2 ? values[2 * k + 1] : 0 });
  return Array.from({ length: values.length / width }, (_, k) => element(k));
}

/**
 * Reads a Matrix Market file of any format, field and symmetry. Each row comes out in column order, with repeated
 * entries added up. A malformed file is a "format" error that gives the line.
 */
export async function readMatrixMarket<D extends DType = f64>(
  source: FileSource,
  options: ReadOptions<D> = {},
): Promise<CrsMatrix<D>> {
  const floats: readonly DType[] = [f32, f64, c64, c128];
  if (options.dtype && !floats.includes(options.dtype)) {
    throw new GranumError("argument", "readMatrixMarket: dtype must be f32, f64, c64 or c128.");
  }
  const name = nameOf(source);
  const listed = await readEntries(source);
  const { width, header } = listed;
  const dtype: DType = options.dtype ?? (width === 2 ? c128 : f64);
  const isComplex = dtype === c64 || dtype === c128;
  if (width === 2 && !isComplex) {
    throw new GranumError("argument", `${name} is complex, which ${dtype.name} cannot hold. Use c64 or c128.`);
  }

  const { rowMap, entries, values } = compress(listed);
  const overflows = (value: number): boolean => Number.isFinite(value) && !Number.isFinite(Math.fround(value));
  if ((dtype === f32 || dtype === c64) && values.some(overflows)) {
    throw new GranumError("numeric", `${name} holds ${values.find(overflows)}, which is too large for ${dtype.name}.`);
  }
  const { label = isPath(source) ? name.replace(/.*[\\/]/, "") : "matrix", space } = options;
  const { rows, columns } = header;
  const parts = { rows, columns, rowMap, entries, values: isComplex ? asComplex(values, width) : values };
  return crsMatrix(label, dtype, parts, { space }) as CrsMatrix<D>;
}
