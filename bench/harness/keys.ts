// Keys for sorts and maps. The peers' programs make the same ones.

/** `n` distinct u32 in no order: each step of the hash can be undone. */
export function scrambled(n: number): Uint32Array {
  return new Uint32Array(n).map((_, i) => {
    const first = Math.imul(i ^ (i >>> 16), 0x85ebca6b);
    const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
    return second ^ (second >>> 16);
  });
}
