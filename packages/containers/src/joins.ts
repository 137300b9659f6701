// The ways in which a container can join values, for plain and for atomic updates.
import { type DType, GranumError, type View } from "@granum/core";

/** How values that meet in one element are joined. */
export type JoinOp = "sum" | "prod" | "min" | "max";

/** JavaScript's operators treat the two alike, which TypeScript cannot say: a bigint passes as a number here. */
export type Numeric = DType<number, ArrayLike<number>>;

export interface Join {
  readonly identity: number;
  /** A value as an element would hold it. */
  stored(value: number): number;
  plain(a: number, b: number): number;
  atomic(target: View<Numeric, number>, index: readonly number[], value: number): void;
}

const limits: Readonly<Record<string, readonly [least: number | bigint, greatest: number | bigint]>> = {
  f32: [-Infinity, Infinity],
  f64: [-Infinity, Infinity],
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i64: [-(2n ** 63n), 2n ** 63n - 1n],
  u64: [0n, 2n ** 64n - 1n],
};

function asStored(type: string, value: number): number {
  "use kernel";
  if (type === "i32") return value | 0;
  if (type === "u32") return value >>> 0;
  if (type === "i64") return BigInt.asIntN(64, value as never) as never;
  return type === "u64" ? (BigInt.asUintN(64, value as never) as never) : value;
}

export function joinFor(label: string, op: JoinOp, dtype: DType): Join {
  const type = dtype.name;
  if (!["sum", "prod", "min", "max"].includes(op)) {
    throw new GranumError(
      "argument",
      `"${label}" cannot join values by ${JSON.stringify(op)}. Use "sum", "prod", "min" or "max".`,
      { view: label },
    );
  }
  if (!(type in limits)) {
    throw new GranumError(
      "argument",
      `"${label}" cannot join elements of ${type}. Use f32, f64, i32, u32, i64 or u64.`,
      { view: label },
    );
  }
  const isBig = typeof dtype.zero === "bigint";
  const isWord = type === "i32" || type === "u32";
  const identities = { sum: dtype.zero, prod: isBig ? 1n : 1, min: limits[type][1], max: limits[type][0] };

  const stored = (value: number): number => {
    "use kernel";
    return asStored(type, value);
  };
  const plain = (a: number, b: number): number => {
    "use kernel";
    if (op === "sum") return a + b;
    // A product of two 32-bit integers can pass 2^53, where its low bits would be rounded away.
    if (op === "prod") return isWord ? Math.imul(a, b) : a * b;
    if (isBig) return (op === "min" ? b < a : b > a) ? b : a;
    return op === "min" ? Math.min(a, b) : Math.max(a, b);
  };
  const atomic = (target: View<Numeric, number>, index: readonly number[], value: number): void => {
    "use kernel";
    if (op === "sum") target.atomicAdd(...index, value);
    else if (op === "min") target.atomicMin(...index, value);
    else if (op === "max") target.atomicMax(...index, value);
    else {
      let expected = target.atomicLoad(...index);
      for (;;) {
        const found = target.atomicCompareExchange(...index, expected, plain(expected, value));
        // NaN stays NaN whatever multiplies it.
        if (found === expected || Number.isNaN(found)) break;
        expected = found;
      }
    }
  };
  return { identity: identities[op] as number, stored, plain, atomic };
}
