// Seeded test data, so that a failure comes again.

/** Uniform in [0, 1), with 53 random bits. */
export function seeded(seed: number): () => number {
  let state = seed | 0;
  const word = (): number => {
    state = (state + 0x9e3779b9) | 0;
    const first = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
    return (second ^ (second >>> 16)) >>> 0;
  };
  return () => ((word() >>> 11) * 2 ** 32 + word()) / 2 ** 53;
}

export function tabulate<T>(count: number, value: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => value(index));
}

/** Reals in [min, max). */
export function randomReals(count: number, seed: number, min = -1, max = 1): number[] {
  const random = seeded(seed);
  return tabulate(count, () => min + (max - min) * random());
}

/** Whole numbers in [min, max). */
export function randomIntegers(count: number, seed: number, min = -1000, max = 1000): number[] {
  return randomReals(count, seed, min, max).map((value) => Math.floor(value) + 0);
}

/** Lengths around the edges of vectors, unrolled loops, workgroups and blocks. */
export const awkwardSizes: readonly number[] = [0, 1, 2, 3, 7, 33, 255, 257, 1025, 4099];
