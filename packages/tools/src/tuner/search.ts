// The search for one problem's best settings: one variable at a time, with its candidates taking turns.
import type { TuningAnswer } from "@granum/core";

/** The least of these counts, which leaves out compiling, cold caches and most noise. */
const samples = 4;
/** A candidate replaces the default only if its time is less than this much of the default's. */
const worthwhile = 0.95;

export class Search {
  /** For each variable, the place of the best candidate so far. */
  readonly best: Record<string, number>;
  trials = 0;
  /** With the defaults, and with `best`. */
  defaultSeconds = Number.POSITIVE_INFINITY;
  seconds = Number.POSITIVE_INFINITY;
  /** Those that are not yet settled, each with its number of candidates. */
  readonly #open: [name: string, count: number][];
  #times: number[] = [];
  #issued = 0;
  #arrived = 0;

  constructor(counts: readonly [name: string, count: number][]) {
    this.best = Object.fromEntries(counts.map(([name]) => [name, 0]));
    this.#open = counts.filter(([, count]) => count > 1);
  }

  get done(): boolean {
    return this.#open.length === 0;
  }

  next(): TuningAnswer {
    const [name, count] = this.#open[0] ?? ["", 0];
    // A GPU's times come late. Until they have, launches take the best so far.
    if (this.#issued >= samples * count) return { choices: this.best };
    const place = this.#issued++ % count;
    return { choices: { ...this.best, [name]: place }, measured: (seconds) => this.#record(place, seconds) };
  }

  #record(place: number, seconds: number): void {
    const [name, count] = this.#open[0];
    const times = this.#times;
    times[place] = Math.min(times[place] ?? Number.POSITIVE_INFINITY, seconds);
    this.trials++;
    if (++this.#arrived < samples * count) return;
    const least = Math.min(...times);
    if (least < worthwhile * times[0]) this.best[name] = times.indexOf(least);
    if (this.trials === this.#arrived) this.defaultSeconds = times[0];
    this.seconds = times[this.best[name]];
    this.#open.shift();
    [this.#times, this.#issued, this.#arrived] = [[], 0, 0];
  }
}
