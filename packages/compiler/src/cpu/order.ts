// Chooses the order of a multidimensional pattern's loops, so that the innermost runs along unit stride.
import { forEachStatement, type Pattern } from "../ir/index.js";
import { upTo } from "./statements.js";
import { sumOf } from "./sums.js";

/** Steps of up to this many elements still share cache lines. */
const shortStride = 4;

/** The dimensions from the outermost to the innermost. */
export function loopOrder(pattern: Pattern): number[] {
  const rowMajor = upTo(pattern.indices.length);
  if (rowMajor.length === 1 || pattern.fold?.join.commutative === false) return rowMajor;

  const scores = rowMajor.map(() => 0);
  forEachStatement(pattern.body, (statement) => {
    if (statement.kind !== "load" && statement.kind !== "store" && statement.kind !== "atomic") return;
    const { terms } = sumOf(statement.index);
    // A scattered store costs more than a scattered load, and a view is further away than scratch.
    const weight = (statement.kind === "load" ? 2 : 3) * (statement.buffer.kind === "view" ? 2 : 1);
    // An access with one index, such as x[i], is in cache whichever way the loops go.
    const importance = terms.size > 1 ? weight : weight / 8;
    for (const [d, index] of pattern.indices.entries()) {
      const stride = Math.abs(terms.get(index) ?? 0);
      if (stride > 0 && stride <= shortStride) scores[d] += importance / stride;
    }
  });

  const innermost = scores.lastIndexOf(Math.max(...scores));
  if (innermost === 0) return rowMajor.reverse();
  return [...rowMajor.filter((d) => d !== innermost), innermost];
}
