// What has been worked out about a matrix's structure. It is made when first needed, and freed with the matrix.
import type { Resource } from "../resource.js";
import type { Pattern } from "./pattern.js";

export class Analysis implements Disposable {
  /** Unknown for offsets that came in a device's view. */
  longestRow: number | undefined;
  readonly #parts = new Map<unknown, Resource>();

  cached<T extends Resource>(key: unknown, make: () => T): T {
    if (!this.#parts.has(key)) this.#parts.set(key, make());
    return this.#parts.get(key) as T;
  }

  [Symbol.dispose](): void {
    for (const part of this.#parts.values()) part.dispose();
    this.#parts.clear();
  }
}

export function refuseChangedStructure(): void {
  "use kernel";
  throw new Error("The matrix's structure has changed since its first product. Make a new matrix on the same views.");
}

const analyses = new WeakMap<Pattern, Analysis>();

export function analysisOf(pattern: Pattern): Analysis {
  if (!analyses.has(pattern)) analyses.set(pattern, new Analysis());
  return analyses.get(pattern) as Analysis;
}
