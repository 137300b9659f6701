// Fixed orders of the vertices that look random. Chains of dependence stay short in them, so much can run at once.

/** A permutation of the numbers below 2^31. */
export function scramble(vertex: number): number {
  "use kernel";
  let bits = (vertex ^ 0x2545f491) & 0x7fffffff;
  bits = Math.imul(bits ^ (bits >> 16), 0x21f0aaad) & 0x7fffffff;
  bits = Math.imul(bits ^ (bits >> 15), 0x735a2d97) & 0x7fffffff;
  return bits ^ (bits >> 15);
}

/** Lower keys take their colours first. Hubs lead, which saves colours. */
export function colorKey(vertex: number, degree: number): number {
  "use kernel";
  return ((Math.clz32(degree) - 1) << 26) | (scramble(vertex) >> 5);
}
