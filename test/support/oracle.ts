// Compares a function inside a kernel with the same function run as plain JavaScript.
import { type DType, f64, type PolicyOptions, parallelFor, rangePolicy, view, viewFrom } from "@granum/core";
import { expect } from "vitest";
import { randomReals } from "./data.js";
import { elementsOf } from "./expectations.js";

// biome-ignore lint/suspicious/noExplicitAny: elements are numbers, bigints or objects, by the dtype
export type Formula = (a: any, b: any, i: number) => unknown;

export interface Operands {
  a?: readonly unknown[];
  b?: readonly unknown[];
  input?: DType;
  output?: DType;
  policy?: PolicyOptions;
}

const arrays = {
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};

/** What a typed array of this dtype would hold. */
export function stored(dtype: DType, values: readonly unknown[]): unknown[] {
  if (dtype.fields) return [...values];
  return [...new arrays[dtype.name as keyof typeof arrays](values as never)];
}

/** A whole number has no negative zero in a kernel. */
export function withoutNegativeZero(values: readonly unknown[]): unknown[] {
  return values.map((value) => (value === 0 ? 0 : value));
}

/** Stores `formula(a[i], b[i], i)` for each index, in a kernel and in JavaScript. */
export async function evaluate(
  formula: Formula,
  operands: Operands = {},
): Promise<{ actual: never[]; expected: never[] }> {
  const { input = f64, output = input } = operands;
  const a = stored(input, operands.a ?? randomReals(67, 1, -9, 9));
  const b = stored(input, operands.b ?? (operands.a ? a.toReversed() : randomReals(67, 2, -9, 9)));
  const x = viewFrom("x", input, a);
  const y = viewFrom("y", input, b);
  const out = view("out", output, [a.length]);
  parallelFor("formula", rangePolicy(0, a.length, operands.policy), (i) => {
    out[i] = formula(x[i], y[i], i);
  });
  const results = a.map((value, i) => formula(value, b[i], i));
  return { actual: (await elementsOf(out)) as never[], expected: stored(output, results) as never[] };
}

/** Bit for bit, but for the sign of a zero. */
export async function expectAsJavaScript(formula: Formula, operands?: Operands): Promise<void> {
  const { actual, expected } = await evaluate(formula, operands);
  expect(withoutNegativeZero(actual)).toEqual(withoutNegativeZero(expected));
}

/** Every pair of these values. */
export function allPairs<T>(values: readonly T[]): { a: T[]; b: T[] } {
  return { a: values.flatMap((value) => values.map(() => value)), b: values.flatMap(() => values) };
}
