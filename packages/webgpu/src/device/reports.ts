// The buffer in which running kernels leave faults and logs, and the way from there back to each launch.
import { faultWords } from "@granum/compiler/ir";
import type { Reporter } from "@granum/core/backend";
import type { Commands } from "./commands.js";
import type { FirstError } from "./errors.js";
import { storageUsage } from "./flags.js";
import type { Piece } from "./readback.js";

/** Word offsets. A fault is (ticket, site, words); a log is (its length, ticket, site, words). */
export const reportLayout = {
  faulted: 0,
  fault: 1,
  logWordsUsed: 3 + faultWords,
  logsDropped: 4 + faultWords,
  logs: 16,
  end: 1 << 18,
} as const;

let lastId = 0;

export class Reports {
  /** For bind groups' keys: no arena has it. */
  readonly id = --lastId;
  readonly buffer: GPUBuffer;
  /** A launch's ticket is its place here. */
  #reporters: Reporter[] = [];
  #tickets = new Map<Reporter, number>();
  hasLogs = false;

  constructor(
    device: GPUDevice,
    private readonly commands: Commands,
    private readonly errors: FirstError,
  ) {
    this.buffer = device.createBuffer({ size: 4 * reportLayout.end, usage: storageUsage });
  }

  get pending(): boolean {
    return this.#reporters.length > 0;
  }

  /** The number with which a launch signs what it reports. */
  ticket(reporter: Reporter, logs: boolean): number {
    this.hasLogs ||= logs;
    let ticket = this.#tickets.get(reporter);
    if (ticket === undefined) {
      ticket = this.#reporters.push(reporter) - 1;
      this.#tickets.set(reporter, ticket);
    }
    return ticket;
  }

  /** What to read back for the launches since `staged`. */
  collect(): Piece[] {
    if (!this.pending) return [];
    const reporters = this.#reporters;
    const take = (data: Uint8Array): void =>
      this.#report(new Uint32Array(data.buffer, data.byteOffset, data.length / 4), reporters);
    return [{ buffer: this.buffer, offset: 0, bytes: this.#bytesInUse, take }];
  }

  staged(): void {
    if (!this.pending) return;
    this.commands.clear(this.buffer, 0, this.#bytesInUse);
    this.#reporters = [];
    this.#tickets = new Map();
    this.hasLogs = false;
  }

  close(): void {
    this.buffer.destroy();
  }

  get #bytesInUse(): number {
    return 4 * (this.hasLogs ? reportLayout.end : reportLayout.logs);
  }

  #report(words: Uint32Array, reporters: readonly Reporter[]): void {
    for (let at: number = reportLayout.logs; at < words.length && words[at] > 0; at += words[at]) {
      reporters[words[at + 1]].log(words[at + 2], words.slice(at + 3, at + words[at]));
    }
    if (words[reportLayout.logsDropped] > 0) {
      console.warn(`Granum: WebGPU's log is full, so ${words[reportLayout.logsDropped]} more lines were dropped.`);
    }
    if (words[reportLayout.faulted] === 0) return;
    const [ticket, site, ...details] = words.subarray(reportLayout.fault, reportLayout.logWordsUsed);
    this.errors.record(reporters[ticket].fault(site, details));
  }
}
