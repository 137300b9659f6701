// Works out where each part of a function's text stands in the file that the user wrote.
import { originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";

export interface Places {
  /** The source map's name for the original file, if there is a map. */
  readonly source: string | undefined;
  /** Steps of offset, line and column, joined by commas. Between two steps the column advances with the offset. */
  readonly steps: string;
}

const token = /[\p{ID_Continue}$]+|\S/gu;

export class PlaceFinder {
  readonly #lineStarts = [0];

  constructor(
    readonly code: string,
    readonly map: TraceMap | undefined,
  ) {
    for (const { index } of code.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
  }

  placesOf(start: number, end: number): Places {
    const steps: number[] = [];
    let source: string | undefined;
    let last = { offset: 0, line: 0, column: 0 };
    let row = this.#lineStarts.findLastIndex((lineStart) => lineStart <= start);
    let previous = "";
    for (const { index: offset } of this.code.slice(start, end).matchAll(token)) {
      while (this.#lineStarts[row + 1] <= start + offset) row++;
      const generated = { line: row + 1, column: start + offset - this.#lineStarts[row] };
      const place = this.map ? originalPositionFor(this.map, generated) : { ...generated, source: undefined };
      if (place.line === null) continue;
      // A token without a mapping of its own gets that of the one before, and is better found by counting on.
      const here = `${place.line}:${place.column}`;
      if (here === previous) continue;
      previous = here;
      source ??= place.source ?? undefined;
      const next = { offset, line: place.line, column: place.column + 1 };
      if (next.line === last.line && next.column - last.column === offset - last.offset) continue;
      steps.push(offset - last.offset, next.line - last.line, next.column - last.column);
      last = next;
    }
    return { source, steps: steps.join(",") };
  }
}
