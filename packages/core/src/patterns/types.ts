// The types that kernels are written against: policies, reducers and teams.
import type { DType } from "../dtypes/dtype.js";
import type { ExecutionSpace } from "../spaces/types.js";
import type { View } from "../views/types.js";

/** How a kernel runs. */
export interface PolicyOptions {
  /** Default: the default space. A view that the space cannot reach is a "space" error. */
  space?: ExecutionSpace;
  /** The type that reals are computed in. Default: f32 if the kernel touches f32 elements and no f64 ones. */
  precision?: "f32" | "f64";
  /** Allows fusing, reordering and the device's approximate functions. */
  fastMath?: boolean;
  /** How a CPU space shares the iterations out. It never changes a result. */
  schedule?: "static" | "dynamic";
  /** How many iterations a thread takes at a time. */
  chunk?: number;
  /** Drops the bounds checks. */
  unchecked?: boolean;
}

/** What a pattern iterates over, and how. `Arguments` is what its body receives. */
export interface Policy<Arguments extends readonly unknown[]> {
  readonly kind: string;
  /** Carries a type only, and is never set. */
  readonly arguments?: Arguments;
}

/** One index for each of these extents. */
export type Indices<E extends readonly number[]> = { -readonly [K in keyof E]: number };
/** In every pattern, nested ones too, `n` is a range from 0 and `[n, m]` is the extents of a multidimensional one. */
export type Extents = number | readonly number[];
/** What a pattern takes as its policy. */
export type Over = Extents | Policy<readonly unknown[]>;
/** The parameters of a body under this policy. */
export type ArgumentsOf<P> = P extends number
  ? [i: number]
  : P extends readonly number[]
    ? Indices<P>
    : P extends Policy<infer A>
      ? A
      : never;
/** `c ? 1 : 0` sums to a number, not to `0 | 1`. */
export type Widen<V> = V extends number
  ? number
  : V extends bigint
    ? bigint
    : V extends boolean
      ? boolean
      : { [K in keyof V]: Widen<V[K]> };

/** How values of type `V` are joined into a result of type `R`. */
export interface Reducer<V, R = V> {
  /** Carries types only, and is never set. */
  readonly types?: (value: V) => R;
}

/** The lowest index among ties, or of the first NaN; -1 for an empty range. */
export interface Located<Value = number, Place = number> {
  readonly value: Value;
  /** An array of indices for a multidimensional range. */
  readonly loc: Place;
}

/** A built-in reducer that gives what it takes: one of `Kinds`, or an object or array of them, member by member. */
export interface Memberwise<Kinds> {
  /** Carries types only, and is never set. */
  readonly types?: <V extends Kinds | object>(value: V) => Widen<V>;
}

/** The options of a reduction or scan that leaves its total in the space. */
export interface Into<V, R> {
  into: View<DType<R>, 0>;
  reducer?: Reducer<V, R>;
}

/** Runs a body for each index of a range inside a team's body. */
export interface NestedFor {
  <const P extends Extents>(extents: P, body: (...index: ArgumentsOf<P>) => void): void;
  (begin: number, end: number, body: (j: number) => void): void;
}

/** Joins what a body returns for each index of a range inside a team's body. */
export interface NestedReduce {
  <const P extends Extents, V extends {}, R = Widen<V>>(
    extents: P,
    body: (...index: ArgumentsOf<P>) => V,
    reducer?: Reducer<V, R>,
  ): R;
  <V extends {}, R = Widen<V>>(begin: number, end: number, body: (j: number) => V, reducer?: Reducer<V, R>): R;
}

/** A prefix scan over a range inside a team's body. It returns the total. */
export interface NestedScan {
  <V extends {}>(
    count: number,
    value: (j: number) => V,
    write: (j: number, before: Widen<V>, through: Widen<V>) => void,
    reducer?: Reducer<NoInfer<Widen<V>>>,
  ): Widen<V>;
  <V extends {}>(
    begin: number,
    end: number,
    value: (j: number) => V,
    write: (j: number, before: Widen<V>, through: Widen<V>) => void,
    reducer?: Reducer<NoInfer<Widen<V>>>,
  ): Widen<V>;
}

/** The kernel's body runs once per team. Only the nested patterns are parallel, and each ends in a barrier. */
export interface Team {
  readonly leagueRank: number;
  readonly leagueSize: number;
  /** Known at launch. */
  readonly size: number;
  /** Zero-filled and shared by the team. The extents must be known at launch. */
  scratch<D extends DType, const E extends readonly number[]>(dtype: D, extents: E): View<D, E["length"]>;
  /** Like scratch with a first extent of `size`, which only `threads`' own rank may index: registers on a GPU. */
  perThread<D extends DType, const E extends readonly number[]>(dtype: D, extents: E): View<D, [0, ...E]["length"]>;
  /** Once for each rank below `size`. */
  threads(body: (rank: number) => void): void;
  readonly parallelFor: NestedFor;
  readonly parallelReduce: NestedReduce;
  readonly parallelScan: NestedScan;
  /** The third level, across a thread's vector lanes. */
  readonly vectorFor: NestedFor;
  readonly vectorReduce: NestedReduce;
  readonly vectorScan: NestedScan;
  /** Never needed; accepted at team level so that Kokkos code ports line by line. */
  barrier(): void;
  /** Runs `body` once, which is how the team's body runs anyway. */
  single<V>(body: () => V): V;
}
