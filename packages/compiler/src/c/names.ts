// Identifiers. They depend only on the order of printing, so equal kernels give equal text, which caches rely on.

const longestHint = 24;

export class Names {
  readonly #counts = new Map<string, number>();

  /** A hint is user text, so only its letters and digits survive. The suffix keeps it clear of keywords. */
  fresh(hint: string): string {
    const letters = hint.replace(/[^A-Za-z0-9]/g, "").replace(/^[0-9]+/, "");
    // Lower case first, because C's headers define macros such as M_1.
    const stem = letters ? letters[0].toLowerCase() + letters.slice(1, longestHint) : "t";
    const count = this.#counts.get(stem) ?? 0;
    this.#counts.set(stem, count + 1);
    return `${stem}_${count}`;
  }
}
