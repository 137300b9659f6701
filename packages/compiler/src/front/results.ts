// A reduction's value on its way to the host: flattened by the kernel, and put together again after it.
import type { Expr } from "../ir/expr.js";
import type { Kernel, ResultShape } from "../ir/kernel.js";
import { decodeWords } from "../ir/words.js";
import type { Known, LocalObject } from "./known.js";

/** The members of a shape that stands for one bigint, `(high << 32n) + low`. */
export const halves = { high: "\0high", low: "\0low" } as const;

/** Appends the value's scalars to `results`. */
export function flattenResult(known: Known, results: Expr[]): ResultShape {
  if (known.kind === "scalar") return results.push(known.expr) - 1;
  const { cells, isArray } = known as LocalObject;
  const members = [...cells].map(([key, cell]) => [key, flattenResult(cell.value as Known, results)] as const);
  return isArray ? members.map(([, shape]) => shape) : Object.fromEntries(members);
}

function assemble(shape: ResultShape, values: readonly (number | bigint | boolean)[]): unknown {
  if (typeof shape === "number") return values[shape];
  if (Array.isArray(shape)) return shape.map((item) => assemble(item, values));
  const members = Object.fromEntries(Object.entries(shape).map(([key, member]) => [key, assemble(member, values)]));
  return halves.high in members ? ((members[halves.high] as bigint) << 32n) + (members[halves.low] as bigint) : members;
}

/** The value of a reduction or a scan, from the words that its launch gave. */
export function assembleResult(kernel: Kernel, words: ArrayLike<number>): unknown {
  return kernel.resultShape === undefined
    ? undefined
    : assemble(kernel.resultShape, decodeWords(kernel.resultTypes, words));
}
