// Reducers. Each is a plain object that the compiler reads, so they work inside kernels too.
import type { BuiltInReducer, ReducerShape } from "@granum/compiler";
import type { Located, Memberwise, Reducer, Widen } from "./types.js";

function builtIn<R>(kind: BuiltInReducer): R {
  return Object.freeze({ kind } satisfies ReducerShape) as R;
}

/** Adds numbers, bigints or complex numbers. It is the default. */
export const Sum: Memberwise<number | bigint> = builtIn("Sum");
/** Multiplies numbers, bigints or complex numbers. */
export const Prod: Memberwise<number | bigint> = builtIn("Prod");
/** As `Math.min`: a NaN wins, and an empty range gives Infinity. */
export const Min: Memberwise<number | bigint> = builtIn("Min");
/** As `Math.max`: a NaN wins, and an empty range gives -Infinity. */
export const Max: Memberwise<number | bigint> = builtIn("Max");
/** Bitwise and. */
export const BAnd: Memberwise<number | bigint> = builtIn("BAnd");
/** Bitwise or. */
export const BOr: Memberwise<number | bigint> = builtIn("BOr");
/** Whether all values are true. */
export const LAnd: Reducer<boolean> = builtIn("LAnd");
/** Whether any value is true. */
export const LOr: Reducer<boolean> = builtIn("LOr");
/** The least value and where it is. */
export const MinLoc: Reducer<number | bigint, Located> = builtIn("MinLoc");
/** The greatest value and where it is. */
export const MaxLoc: Reducer<number | bigint, Located> = builtIn("MaxLoc");
/** The least and the greatest value. */
export const MinMax: Reducer<number | bigint, { min: number; max: number }> = builtIn("MinMax");
/** The least and the greatest value, and where they are. */
export const MinMaxLoc: Reducer<number | bigint, { min: Located; max: Located }> = builtIn("MinMaxLoc");

/** `join` must be associative. Values are joined in index order, more slowly, unless it is `commutative`. */
export function reducer<V>(definition: { identity: V; join: (a: V, b: V) => V; commutative?: boolean }): Reducer<V> {
  "use kernel";
  const { identity, join, commutative = false } = definition;
  return { kind: "custom", identity, join, commutative } satisfies ReducerShape as Reducer<V>;
}

/** What one member of `combine` takes. */
export type Taken<M> = M extends Reducer<infer V, unknown> ? V : never;
/** What one member of `combine` gives for the value `V`. */
export type Given<M, V> = M extends Memberwise<number> ? V : M extends Reducer<never, infer R> ? R : never;
/** The reducer that `combine` makes of these members. */
export interface Combined<M> {
  /** Carries types only, and is never set. */
  readonly types?: <V extends { [K in keyof M]: Taken<M[K]> }>(
    value: V,
  ) => { [K in keyof M]: Given<M[K], Widen<V[K]>> };
}

/** Several reductions in one pass: `combine({ total: Sum, peak: Max })`. */
export function combine<M extends Record<string, Reducer<never, unknown>>>(members: M): Combined<M> {
  "use kernel";
  return { kind: "combine", members } as Combined<M>;
}
