// Hands out ranges of an address space, and merges neighbours when they come back.

/** Free ranges are filed by the position of their size's highest bit. */
const binOf = (size: number): number => Math.floor(Math.log2(size));
/** How many ranges of a request's own bin are tried before a larger bin, where any range fits. */
const longestSearch = 32;

export class RangeAllocator {
  /** Nothing from here up is in use. */
  #top: number;
  readonly #sizeByStart = new Map<number, number>();
  readonly #startByEnd = new Map<number, number>();
  readonly #bins: Set<number>[] = Array.from({ length: 54 }, () => new Set<number>());
  readonly #extend: (end: number) => boolean;

  /** `extend(end)` makes the addresses below `end` usable, or gives false. */
  constructor(first: number, extend: (end: number) => boolean) {
    this.#extend = extend;
    this.#top = first;
  }

  /** The start of `size` unused addresses, or undefined if there is no room. */
  take(size: number): number | undefined {
    const hole = this.#findHole(size, longestSearch);
    if (hole !== undefined) return this.#split(hole, size);
    if (this.#extend(this.#top + size)) {
      this.#top += size;
      return this.#top - size;
    }
    const lastChance = this.#findHole(size, Infinity);
    return lastChance === undefined ? undefined : this.#split(lastChance, size);
  }

  give(start: number, size: number): void {
    let from = start;
    let to = start + size;
    const before = this.#startByEnd.get(from);
    if (before !== undefined) {
      this.#unfile(before);
      from = before;
    }
    if (this.#sizeByStart.has(to)) to += this.#unfile(to);
    if (to === this.#top) this.#top = from;
    else this.#file(from, to - from);
  }

  #findHole(size: number, tries: number): number | undefined {
    if (this.#sizeByStart.size === 0) return undefined;
    for (let bin = binOf(size); bin < this.#bins.length; bin++) {
      if (this.#bins[bin].size === 0) continue;
      let tried = 0;
      for (const start of this.#bins[bin]) {
        if ((this.#sizeByStart.get(start) as number) >= size) return start;
        if (++tried >= tries) break;
      }
    }
    return undefined;
  }

  #split(start: number, size: number): number {
    const spare = this.#unfile(start) - size;
    if (spare > 0) this.#file(start + size, spare);
    return start;
  }

  #file(start: number, size: number): void {
    this.#sizeByStart.set(start, size);
    this.#startByEnd.set(start + size, start);
    this.#bins[binOf(size)].add(start);
  }

  #unfile(start: number): number {
    const size = this.#sizeByStart.get(start) as number;
    this.#sizeByStart.delete(start);
    this.#startByEnd.delete(start + size);
    this.#bins[binOf(size)].delete(start);
    return size;
  }
}
