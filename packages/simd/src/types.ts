// Simd values, and the operations on them, as programs see them.
import type { ExecutionSpace } from "@granum/core";

declare const lanes: unique symbol;

/** One number in each lane. It is immutable, and lives only inside a kernel. */
export interface Pack<Lane = number> {
  /** Carries a type only. */
  readonly [lanes]: Lane;
}
/** One boolean in each lane. */
export type Mask = Pack<boolean>;
/** A plain value stands for itself in every lane. */
export type Operand<Lane = number> = Pack<Lane> | Lane;
/** What one lane of each of these operands holds. */
export type LanesOf<Operands> = {
  [K in keyof Operands]: Operands[K] extends Operand<boolean> ? boolean : number;
};
/** A view of rank 1 whose elements are numbers: a whole view, a row, a field or scratch. */
export interface Line {
  [index: number]: number;
}

/** Options of {@link simd}. */
export interface SimdOptions {
  /** The space that will run the kernels. Default: the default space. */
  space?: ExecutionSpace;
  /** The lanes on a CPU: 1, 2, 4, 8, 16 or 32. Default: as many f32 as one register holds. A GPU always has one. */
  width?: number;
}

/** The operations on packs of one width. All but `packs` are for kernels. */
export interface Simd {
  /** The lanes in a pack. In a kernel it is a constant. */
  readonly width: number;
  /** How many packs cover `count` elements. */
  packs(count: number): number;

  /** `value` in every lane. */
  splat(value: number): Pack;
  splat(value: boolean): Mask;
  /** `start`, `start + 1` and so on. */
  indices(start: number): Pack;
  /** The mask of the first `count` lanes: `first(n - i)` covers a tail. */
  first(count: number): Mask;
  /** Calls `work` with one lane of each operand and then the lane's number. It may branch, loop and load, but not store. */
  map<const Operands extends readonly (Operand | Operand<boolean>)[], Lane extends number | boolean>(
    work: (...lanes: [...LanesOf<Operands>, number]) => Lane,
    ...operands: Operands
  ): Pack<Lane extends number ? number : boolean>;

  /** Consecutive elements. A lane outside the mask touches no memory, and holds 0. */
  load(from: Readonly<Line>, start: number, mask?: Mask): Pack;
  /** Writes consecutive elements, in the lanes of the mask. */
  store(to: Line, start: number, values: Operand, mask?: Mask): void;
  /** Like `load`, with an index for each lane. */
  gather(from: Readonly<Line>, indices: Pack, mask?: Mask): Pack;
  /** Like `store`, with an index for each lane. Among equal indices the last lane wins. */
  scatter(to: Line, indices: Pack, values: Operand, mask?: Mask): void;

  add(a: Operand, b: Operand): Pack;
  sub(a: Operand, b: Operand): Pack;
  mul(a: Operand, b: Operand): Pack;
  div(a: Operand, b: Operand): Pack;
  /** `a * b + c`, fused where the space can. */
  mulAdd(a: Operand, b: Operand, c: Operand): Pack;
  min(a: Operand, b: Operand): Pack;
  max(a: Operand, b: Operand): Pack;
  neg(a: Operand): Pack;
  abs(a: Operand): Pack;
  sqrt(a: Operand): Pack;

  lt(a: Operand, b: Operand): Mask;
  le(a: Operand, b: Operand): Mask;
  gt(a: Operand, b: Operand): Mask;
  ge(a: Operand, b: Operand): Mask;
  eq(a: Operand, b: Operand): Mask;
  ne(a: Operand, b: Operand): Mask;
  and(a: Operand<boolean>, b: Operand<boolean>): Mask;
  or(a: Operand<boolean>, b: Operand<boolean>): Mask;
  not(a: Operand<boolean>): Mask;
  /** `yes` in the lanes of the mask, and `no` in the others. */
  select(mask: Operand<boolean>, yes: Operand, no: Operand): Pack;

  /** Whether some lane is set. */
  any(mask: Mask): boolean;
  /** Whether every lane is set. */
  all(mask: Mask): boolean;
  /** How many lanes are set. */
  count(mask: Mask): number;
  /** Joins the lanes in a balanced tree, keeping their order. */
  reduce(values: Pack, join: (a: number, b: number) => number): number;
  /** Over the lanes of the mask; 0 if there are none. */
  reduceSum(values: Pack, mask?: Mask): number;
  /** Over the lanes of the mask; 1 if there are none. */
  reduceProd(values: Pack, mask?: Mask): number;
  /** As `Math.min` over the lanes of the mask. */
  reduceMin(values: Pack, mask?: Mask): number;
  /** As `Math.max` over the lanes of the mask. */
  reduceMax(values: Pack, mask?: Mask): number;
  /** The lanes, as an array of `width` plain values. */
  toArray<Lane>(values: Pack<Lane>): Lane[];
}
