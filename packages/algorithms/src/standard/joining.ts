// Makes a reducer of a join that has no identity.
import { type Reducer, reducer } from "@granum/core";
import type { Joiner } from "../common/types.js";

/** `value` counts only where `has` is 1. */
export interface Maybe<Value> {
  readonly has: number;
  readonly value: Value;
}

/** A value of the same shape that is all zeros. An identity is compiled in, so it must not vary between calls. */
export function zeroLike<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(zeroLike) as Value;
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, zeroLike(member)])) as Value;
  }
  return (typeof value === "boolean" ? false : typeof value === "bigint" ? 0n : 0) as Value;
}

export function joining<Value>(sample: Value, join: Joiner<Value>): Reducer<Maybe<Value>> {
  return reducer<Maybe<Value>>({
    identity: { has: 0, value: zeroLike(sample) },
    join(a, b): Maybe<Value> {
      "use kernel";
      if (a.has === 0) return b;
      return b.has === 0 ? a : { has: 1, value: join(a.value, b.value) };
    },
  });
}
