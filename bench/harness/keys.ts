// Keys for sorts, maps and random updates. The peers' programs make the same ones.

/** A different u32 for each u32, in no order: each step of the hash can be undone. */
export function scramble(i: number): number {
  "use kernel";
  const first = Math.imul(i ^ (i >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

export function scrambled(n: number): Uint32Array {
  const keys = new Uint32Array(n);
  for (let i = 0; i < n; i++) keys[i] = scramble(i);
  return keys;
}
