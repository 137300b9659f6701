// How values travel from a kernel to the host: as u32 words, the low one first.
import { f32FromBits, fromWords } from "../intrinsics.js";
import { convert, op } from "./build.js";
import type { Expr } from "./expr.js";
import { isWide, type Type } from "./types.js";

export const wordCount = (type: Type): number => (isWide(type) ? 2 : 1);

/** The words of a scalar of a machine type. */
export function encodeWords(expr: Expr): Expr[] {
  if (isWide(expr.type)) return [op("lowWord", [expr], "u32"), op("highWord", [expr], "u32")];
  return [expr.type === "f32" ? op("bitcast", [expr], "u32") : convert("u32", expr)];
}

/**
 * Reads one value for each type. A machine type gives what a typed array of it would. "number" is a whole number that
 * was held in an i64, and "bigint" is the same as i64.
 */
export function decodeWords(types: readonly Type[], words: ArrayLike<number>): (number | bigint | boolean)[] {
  let next = 0;
  return types.map((type) => {
    const low = words[next++] >>> 0;
    if (type === "bool") return low !== 0;
    if (type === "i32") return low | 0;
    if (type === "u32") return low;
    if (type === "f32") return f32FromBits(low);
    const high = words[next++] >>> 0;
    if (type === "f64") return fromWords(high, low);
    if (type === "number") return (high | 0) * 2 ** 32 + low;
    return (BigInt(type === "u64" ? high : high | 0) << 32n) | BigInt(low);
  });
}
