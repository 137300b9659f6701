// The host's side of a scheduler: making it, spawning the first tasks, and reading their results.
import {
  createMirror,
  type DType,
  deepCopy,
  defaultSpace,
  type Element,
  type ExecutionSpace,
  GranumError,
  i32,
  type Policy,
  parallelFor,
  parallelReduce,
  rangePolicy,
  toArray,
  viewFrom,
} from "@granum/core";
import { checkCount, checkKeys } from "./checks.js";
import { counter, field, Records, status } from "./records.js";
import type { Future, SchedulerOptions, SpawnOptions } from "./types.js";

/** It leaves a future seven bits for its generation. */
const mostRecords = 2 ** 24 - 1;

/** Holds tasks and their futures. Made by {@link taskScheduler}, and run by `runTasks`. */
export class TaskScheduler<State extends DType, Result extends DType> implements Disposable {
  readonly capacity: number;
  readonly waveSize: number;
  readonly space: ExecutionSpace;
  /** @internal */
  readonly records: Records<State, Result>;
  #isRunning = false;
  #failure: unknown;

  /** @internal */
  constructor(
    readonly label: string,
    options: SchedulerOptions<State, Result>,
  ) {
    checkKeys(options, ["capacity", "state", "result", "waveSize", "space"], "taskScheduler");
    const { capacity, state, result, space = defaultSpace() } = options;
    checkCount(capacity, `The capacity of "${label}"`, mostRecords);
    rangePolicy(0, 0, { space });
    const { waveSize = Math.min(Math.max(256, capacity >> 7), space.capabilities.gpu ? 65_536 : 4096) } = options;
    checkCount(waveSize, `The waveSize of "${label}"`, mostRecords);
    this.capacity = capacity;
    this.waveSize = Math.min(waveSize, capacity);
    this.space = space;
    this.records = new Records(label, capacity, this.waveSize, { state, result }, space);
    this.clear();
  }

  /** Adds a task, which runs in the next `runTasks`. Its future lives until `clear`. */
  async spawn(state: Element<State>, options: SpawnOptions = {}): Promise<Future> {
    checkKeys(options, ["after", "priority"], "spawn");
    const { records } = this;
    const { after = 0, priority = "regular" } = options;
    if (!["high", "regular", "low"].includes(priority)) {
      throw new GranumError("argument", `The priority is "${String(priority)}". Give "high", "regular" or "low".`);
    }
    this.#checkFutures([after]);
    return this.guarded(() =>
      parallelReduce(`${this.label}: spawn`, this.#once(), () => records.spawn(0, state, { after, priority })),
    );
  }

  /** A future, without a result, that is ready once all of these are. */
  async whenAll(futures: readonly Future[]): Promise<Future> {
    this.#checkFutures(futures);
    const { records } = this;
    const list = viewFrom(`${this.label} futures`, i32, futures, { space: this.space });
    const join = (): Promise<Future> =>
      parallelReduce(`${this.label}: whenAll`, this.#once(), () => records.whenAll(0, list.size, (k) => list[k]));
    return this.guarded(join).finally(() => list.dispose());
  }

  /** What a finished task returned. */
  async get(future: Future): Promise<Element<Result>> {
    this.#checkIdle();
    this.#checkFutures([future]);
    const { table, results, slotBits } = this.records;
    const slot = future % 2 ** slotBits;
    const record = slot <= this.capacity ? await toArray(table[slot]) : undefined;
    const refuse = (problem: string): GranumError =>
      new GranumError("argument", `The future ${future} of "${this.label}" ${problem}`, { view: this.label });
    if (record?.[field.future] !== future) throw refuse("is not live. Give one from spawn, since the last clear.");
    if (slot > 0 && record[field.status] === status.unfinished) throw refuse("is not ready. Await runTasks first.");
    if (!results || record[field.status] !== status.hasResult) {
      throw refuse("has no result. Only a task that returns one does, given the option result.");
    }
    const element = results.subview([slot, slot + 1]);
    const copy = createMirror(element);
    try {
      await deepCopy(copy, element);
      return copy.get(0);
    } finally {
      copy.dispose();
    }
  }

  /** Drops every task and future. It also makes a scheduler usable again after an error. */
  clear(): void {
    this.#failure = undefined;
    this.#checkIdle();
    const { records, space } = this;
    parallelFor(`${this.label}: clear`, rangePolicy(0, this.capacity + 1, { space }), (slot) => records.reset(slot));
  }

  /** Frees the scheduler's memory. */
  dispose(): void {
    this.records.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal Runs kernels on the records, which a fault leaves half changed. */
  async guarded<T>(work: () => Promise<T>, isExclusive = false): Promise<T> {
    this.#checkIdle();
    this.#isRunning = isExclusive;
    try {
      return await work();
    } catch (error) {
      // A kernel that does not compile has changed nothing, unless others ran before it.
      if (!isExclusive && (error as GranumError | undefined)?.code === "compile") throw error;
      this.#failure = await this.#explained(error);
      throw this.#failure;
    } finally {
      if (isExclusive) this.#isRunning = false;
    }
  }

  async #explained(error: unknown): Promise<unknown> {
    if ((error as GranumError | undefined)?.code !== "kernel") return error;
    if ((await toArray(this.records.counters))[counter.overflowed] === 0) return error;
    const problem = `The scheduler "${this.label}" is full: all ${this.capacity} of its records are in use.`;
    const fix = "Raise its capacity, lower its waveSize, or give the tasks that finish others a high priority.";
    return new GranumError("memory", `${problem} ${fix}`, { view: this.label, cause: error });
  }

  #once(): Policy<[number]> {
    return rangePolicy(0, 1, { space: this.space });
  }

  #checkFutures(futures: readonly Future[]): void {
    if (Array.isArray(futures) && futures.every((future) => (future & 0x7fffffff) === future)) return;
    const fix = "Give what spawn or whenAll resolves to: they return promises, so await them.";
    throw new GranumError("argument", `"${this.label}" got something that is not a future. ${fix}`);
  }

  #checkIdle(): void {
    const about = { view: this.label };
    if (this.#isRunning) {
      throw new GranumError("argument", `The scheduler "${this.label}" is running. Await runTasks first.`, about);
    }
    if (this.#failure === undefined) return;
    const message = `The scheduler "${this.label}" stopped at an error. Call its clear() to start afresh.`;
    throw new GranumError("argument", message, { ...about, cause: this.#failure });
  }
}

/** An empty scheduler. */
export function taskScheduler<State extends DType, Result extends DType = never>(
  label: string,
  options: SchedulerOptions<State, Result>,
): TaskScheduler<State, Result> {
  return new TaskScheduler(label, options);
}
