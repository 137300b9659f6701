// Chooses the order of a multidimensional pattern's loops, and its tiles, to suit the strides of its views.
import { Affine, forEachStatement, type Pattern, unitStrideDimension, wholeConstant } from "../ir/index.js";
import { upTo } from "./statements.js";

/** The dimensions from the outermost to the innermost. */
export function loopOrder(pattern: Pattern): number[] {
  const rowMajor = upTo(pattern.indices.length);
  if (pattern.fold?.join.commutative === false) return rowMajor;
  const innermost = unitStrideDimension(pattern);
  if (innermost === 0) return rowMajor.reverse();
  return [...rowMajor.filter((d) => d !== innermost), innermost];
}

/** The lines that a tile reads across must stay in the cache until their other elements are used. */
const acrossLines = 16;
const alongLines = 64;
/** Costlier iterations do not wait for memory, and whole tiles of them would spread badly over threads. */
const costliestTiled = 200;

/** A tile for a pattern that, like a transposition, goes across the unit stride of one of its views. */
export function suggestedTile(pattern: Pattern, innermost: number, cost: number): number[] | undefined {
  const rank = pattern.indices.length;
  if (rank === 1 || cost > costliestTiled) return undefined;
  const affine = new Affine(pattern.indices);
  let other = -1;
  forEachStatement(pattern.body, (statement) => {
    if ((statement.kind !== "load" && statement.kind !== "store") || statement.buffer.kind !== "view") return;
    const strides = affine.form(statement.index)?.coefficients.map(wholeConstant) ?? [];
    const goesAcross = Math.abs(strides[innermost] ?? Number.POSITIVE_INFINITY) >= acrossLines;
    if (other < 0 && goesAcross) other = strides.indexOf(1);
  });
  if (other < 0) return undefined;
  return pattern.indices.map((_, d) => (d === innermost ? acrossLines : d === other ? alongLines : rank === 3 ? 4 : 2));
}
