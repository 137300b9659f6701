// Chooses the order of a multidimensional pattern's loops, so that the innermost runs along unit stride.
import { type Pattern, unitStrideDimension } from "../ir/index.js";
import { upTo } from "./statements.js";

/** The dimensions from the outermost to the innermost. */
export function loopOrder(pattern: Pattern): number[] {
  const rowMajor = upTo(pattern.indices.length);
  if (pattern.fold?.join.commutative === false) return rowMajor;
  const innermost = unitStrideDimension(pattern);
  if (innermost === 0) return rowMajor.reverse();
  return [...rowMajor.filter((d) => d !== innermost), innermost];
}
