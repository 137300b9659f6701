// Math.min and Math.max, for bigints too.

export function least<T extends number | bigint>(a: T, b: T): T {
  if (typeof a === "number") return Math.min(a, b as number) as T;
  return b < a ? b : a;
}

export function greatest<T extends number | bigint>(a: T, b: T): T {
  if (typeof a === "number") return Math.max(a, b as number) as T;
  return b > a ? b : a;
}
