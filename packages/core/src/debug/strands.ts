// Which iterations may run at the same time. A strand is one iteration of one run of a pattern, at any level.
import { show } from "../text.js";
import type { Place } from "./reducers.js";

/** A half-open box of indices. Its iterations are numbered in row-major order. */
export interface Range {
  readonly begin: readonly number[];
  readonly extents: readonly number[];
}

export function placeIn({ begin, extents }: Range, iteration: number): Place {
  if (extents.length === 1) return begin[0] + iteration;
  const place = extents.slice();
  let rest = iteration;
  for (let dimension = extents.length - 1; dimension >= 0; dimension--) {
    place[dimension] = begin[dimension] + (rest % extents[dimension]);
    rest = Math.floor(rest / extents[dimension]);
  }
  return place;
}

/** One run of a pattern. */
export interface Loop {
  readonly range: Range;
  /** What an iteration is called: "iteration", "team", "thread", ... */
  readonly noun: string;
  readonly parent: Loop | undefined;
  readonly parentIteration: number;
  /** The iteration that is running, or -1 once the pattern has ended. */
  current: number;
}

export class Strands {
  #loop: Loop | undefined;
  /** The running strand's number, or 0 until an access needs one. */
  #id = 0;
  readonly #loops: (Loop | undefined)[] = [undefined];
  readonly #iterations: number[] = [0];

  open(range: Range, noun: string): Loop {
    return { range, noun, parent: this.#loop, parentIteration: this.#loop?.current ?? 0, current: 0 };
  }

  enter(loop: Loop, iteration: number): void {
    loop.current = iteration;
    this.#loop = loop;
    this.#id = 0;
  }

  close(loop: Loop): void {
    loop.current = -1;
    this.#loop = loop.parent;
    this.#id = 0;
  }

  /** 0 outside every pattern. */
  get running(): number {
    if (this.#id === 0 && this.#loop) {
      this.#id = this.#loops.push(this.#loop) - 1;
      this.#iterations.push(this.#loop.current);
    }
    return this.#id;
  }

  /** Whether an earlier strand is unordered with the running one: they part ways in a pattern that has not ended. */
  isConcurrent(id: number): boolean {
    let iteration = this.#iterations[id];
    for (let loop = this.#loops[id]; loop; loop = loop.parent) {
      if (loop.current >= 0) return loop.current !== iteration;
      iteration = loop.parentIteration;
    }
    return false;
  }

  /** Such as "iteration 3 of team 7". */
  describe(id: number): string {
    const names: string[] = [];
    let iteration = this.#iterations[id];
    for (let loop = this.#loops[id]; loop; loop = loop.parent) {
      names.push(`${loop.noun} ${show(placeIn(loop.range, iteration))}`);
      iteration = loop.parentIteration;
    }
    return names.join(" of ");
  }
}
