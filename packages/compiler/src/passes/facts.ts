// What a forward pass knows at one point of the code, in a map whose changes can be taken back on leaving a block.

export class Facts<Key, Fact> {
  readonly #facts = new Map<Key, Fact | undefined>();
  readonly #trail: [Key, Fact | undefined][] = [];

  get(key: Key): Fact | undefined {
    return this.#facts.get(key);
  }

  keys(): Iterable<Key> {
    return this.#facts.keys();
  }

  set(key: Key, fact: Fact | undefined): void {
    const old = this.#facts.get(key);
    if (old === fact) return;
    this.#trail.push([key, old]);
    this.#facts.set(key, fact);
  }

  forget(keys: Iterable<Key>): void {
    for (const key of keys) this.set(key, undefined);
  }

  mark(): number {
    return this.#trail.length;
  }

  /** Goes back to `mark`, and gives the last fact of each key that had changed since. */
  undo(mark: number): Map<Key, Fact | undefined> {
    const changed = new Map<Key, Fact | undefined>();
    for (const [key, old] of this.#trail.splice(mark).reverse()) {
      if (!changed.has(key)) changed.set(key, this.#facts.get(key));
      this.#facts.set(key, old);
    }
    return changed;
  }
}
