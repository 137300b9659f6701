// What comes back from the work on a stream: results, faults, logs and times.
//
// The launches between two waits make an epoch. Each epoch has its own record in pinned memory, which kernels write
// directly, so a wait costs no copy, and a fault is never blamed on a promise that came before it.
import type { Reporter } from "@granum/core/backend";
import { faultRecordWords, gateWords, logLines, logLineWords } from "../source/prelude.js";
import { type Pinned, PinnedPool } from "./pinned.js";
import type { Stream } from "./stream.js";

/** A program that never waits still has its reporters and events collected this often. */
const longestEpoch = 2048;
/** In an epoch's record, after the fault: the u64 count of its log lines. */
const loggedWord = 2 * Math.ceil(faultRecordWords / 2);
const recordBytes = 4 * loggedWord + 8;

/** Byte offsets in the queue's own device memory. */
const stateLayout = { gate: 0, counter: 64, bytes: 128 } as const;

export const logBytes = 4 * logLines * logLineWords;
/** Byte offsets in a sheet, which starts with a gate. */
export const sheetLayout = { record: 16, bytes: 16 + 4 * faultRecordWords } as const;

/**
 * Where a graph's kernels report. Their arguments are fixed, so it is device memory of the graph's own, which is copied
 * out and cleared at the end of each epoch that the graph ran in.
 */
export interface Sheet {
  readonly address: number;
  /** 0 if no kernel logs. */
  readonly log: number;
  readonly reporters: readonly Reporter[];
}

/** The addresses that a kernel reports to, and the epoch's id. */
export interface ReportPlaces {
  readonly gate: number;
  readonly record: number;
  readonly log: number;
  readonly epoch: number;
}

/** What has come back from an epoch's launches, or from a sheet. */
interface Report {
  readonly record: Pinned;
  readonly log?: Pinned;
  readonly reporters: readonly Reporter[];
  readonly timings: readonly Timing[];
}

interface Timing {
  readonly start: number;
  readonly end: number;
  readonly timed: (seconds: number) => void;
}

export interface Epoch {
  readonly record: Pinned;
  log?: Pinned;
  /** A launch's ticket is its place here. */
  readonly reporters: Reporter[];
  readonly timings: Timing[];
  places: ReportPlaces;
}

export class Queue {
  /** The addresses of the words through which faults and logs agree on their places, and of the "counter" buffer. */
  readonly gate: number;
  readonly counter: number;
  readonly #records: PinnedPool;
  readonly #logs: PinnedPool;
  readonly #results = new Map<number, PinnedPool>();
  #epoch: Epoch | undefined;
  #epochs = 0;
  /** The sheets of the graphs that have run since the last wait, and how many of them came before `#epoch`. */
  readonly #sheets = new Set<Sheet>();
  #earlierSheets = 0;
  /** Waits for the next promise. */
  #unreported: { readonly error: unknown } | undefined;

  constructor(readonly stream: Stream) {
    const { device } = stream;
    const state = device.get("cuMemAlloc_v2", stateLayout.bytes);
    stream.clear(state, stateLayout.bytes);
    this.gate = state + stateLayout.gate;
    this.counter = state + stateLayout.counter;
    this.#records = new PinnedPool(device, recordBytes);
    this.#logs = new PinnedPool(device, logBytes);
  }

  /** The epoch of the next launch. Ask once for each launch. */
  epochFor(logs: boolean): Epoch {
    const open = this.#epoch;
    if (open && open.reporters.length + open.timings.length >= longestEpoch) {
      this.#endEpoch(undefined, (error) => this.#keep(error));
      this.stream.poll();
    }
    if (!this.#epoch) {
      const record = this.#records.take();
      record.words.fill(0);
      this.#epochs = (this.#epochs % 0xffffffff) + 1;
      const places = { gate: this.gate, record: record.address, log: 0, epoch: this.#epochs };
      this.#epoch = { record, reporters: [], timings: [], places };
      this.#earlierSheets = this.#sheets.size;
    }
    if (logs && !this.#epoch.log) {
      this.#epoch.log = this.#logs.take();
      this.#epoch.places = { ...this.#epoch.places, log: this.#epoch.log.address };
      this.stream.clear(this.gate + 4 * gateWords.logged, 8);
    }
    return this.#epoch;
  }

  /** Comes before each launch of a graph that has a sheet. */
  expectReports(sheet: Sheet): void {
    this.#sheets.add(sheet);
  }

  /** Copies out a sheet that is about to be freed. A fault in it waits for the next promise. */
  collectReports(sheet: Sheet): void {
    if (this.#sheets.has(sheet)) this.#endEpoch(undefined, (error) => this.#keep(error));
  }

  /** Pinned memory for a kernel's results. */
  resultPool(words: number): PinnedPool {
    const bytes = 2 ** Math.ceil(Math.log2(Math.max(64, 4 * words)));
    if (!this.#results.has(bytes)) this.#results.set(bytes, new PinnedPool(this.stream.device, bytes));
    return this.#results.get(bytes) as PinnedPool;
  }

  /** Once all work so far is done, runs `collect`, and gives its result unless that work raised an error. */
  wait<T>(collect: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const settle = (): void => {
        const result = collect();
        const unreported = this.#unreported;
        this.#unreported = undefined;
        if (unreported) reject(unreported.error);
        else resolve(result);
      };
      this.#endEpoch(settle, reject);
    });
  }

  #keep(error: unknown): void {
    this.#unreported ??= { error };
  }

  #endEpoch(then: (() => void) | undefined, failed: (error: unknown) => void): void {
    const epoch = this.#epoch;
    this.#epoch = undefined;
    if (epoch?.log) this.stream.copy(epoch.record.address + 4 * loggedWord, this.gate + 4 * gateWords.logged, 8);
    const reports = [...this.#sheets].map((sheet) => this.#copyOut(sheet));
    this.#sheets.clear();
    if (epoch) reports.splice(this.#earlierSheets, 0, epoch);
    const passed = (): void => {
      try {
        for (const report of reports) this.#report(report);
        then?.();
      } catch (error) {
        failed(error);
      }
    };
    this.stream.notify({ passed, failed });
  }

  #copyOut({ address, log: lines, reporters }: Sheet): Report {
    const { stream } = this;
    const record = this.#records.take();
    const log = lines === 0 ? undefined : this.#logs.take();
    stream.copy(record.address, address + sheetLayout.record, 4 * faultRecordWords);
    if (log) {
      stream.copy(record.address + 4 * loggedWord, address + 4 * gateWords.logged, 8);
      stream.copy(log.address, lines, logBytes);
    }
    stream.clear(address, sheetLayout.bytes);
    return { record, log, reporters, timings: [] };
  }

  #report({ record, log, reporters, timings }: Report): void {
    const { device, timingEvents } = this.stream;
    const [faulted, ticket, site] = record.words;
    if (faulted) this.#keep(reporters[ticket].fault(site, record.words.slice(3, faultRecordWords)));
    if (log) {
      const logged = record.words[loggedWord] + 2 ** 32 * record.words[loggedWord + 1];
      for (let line = 0; line < Math.min(logged, logLines); line++) {
        const words = log.words.subarray(line * logLineWords, (line + 1) * logLineWords);
        reporters[words[0]].log(words[1], words.slice(2));
      }
      if (logged > logLines)
        console.warn(`Granum: Cuda's log is full, so ${logged - logLines} more lines were dropped.`);
      this.#logs.give(log);
    }
    this.#records.give(record);
    for (const { start, end, timed } of timings) {
      const milliseconds = device.get("cuEventElapsedTime", start, end);
      timingEvents.give(start);
      timingEvents.give(end);
      timed(milliseconds / 1000);
    }
  }

  close(): void {
    for (const pool of [this.#records, this.#logs, ...this.#results.values()]) pool.close();
    this.stream.device.release("cuMemFree_v2", this.gate - stateLayout.gate);
  }
}
