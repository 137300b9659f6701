// Times launches by the device's clock, without waiting for any of them.
import type { Commands } from "./commands.js";
import { usage } from "./flags.js";
import type { Piece } from "./readback.js";

type Timed = (seconds: number) => void;

const launchesPerCollection = 512;
const bytesPerLaunch = 16;

export class KernelTimer {
  readonly #device: GPUDevice;
  readonly #commands: Commands;
  readonly #hasClock: boolean;
  #queries: { readonly set: GPUQuerySet; readonly buffer: GPUBuffer } | undefined;
  #waiting: Timed[] = [];
  /** Without a device clock: each launch's seconds, by the host's. */
  #hostSeconds: number[] = [];
  #lastEnd = 0;

  constructor(device: GPUDevice, commands: Commands) {
    this.#device = device;
    this.#commands = commands;
    this.#hasClock = device.features.has("timestamp-query");
  }

  get pending(): boolean {
    return this.#waiting.length > 0;
  }

  get full(): boolean {
    return this.#waiting.length === launchesPerCollection;
  }

  /** Call it just before a launch's dispatches, and `end` just after them. */
  begin(): void {
    if (!this.#hasClock) return;
    this.#queries ??= {
      set: this.#device.createQuerySet({ type: "timestamp", count: 2 * launchesPerCollection }),
      buffer: this.#device.createBuffer({
        size: bytesPerLaunch * launchesPerCollection,
        usage: usage.queryResolve | usage.copySource,
      }),
    };
    const first = 2 * this.#waiting.length;
    this.#commands.beginPass({
      timestampWrites: {
        querySet: this.#queries.set,
        beginningOfPassWriteIndex: first,
        endOfPassWriteIndex: first + 1,
      },
    });
  }

  end(timed: Timed): void {
    this.#commands.endPass();
    const place = this.#waiting.push(timed) - 1;
    if (this.#hasClock) return;
    const seconds = this.#hostSeconds;
    const submitted = performance.now();
    this.#commands.submit();
    const note = (): void => {
      const now = performance.now();
      seconds[place] = (now - Math.max(submitted, this.#lastEnd)) / 1e3;
      this.#lastEnd = now;
    };
    this.#device.queue.onSubmittedWorkDone().then(note, note);
  }

  /** What to read back for the launches since `staged`. */
  collect(): Piece[] {
    const waiting = this.#waiting;
    if (waiting.length === 0) return [];
    if (!this.#queries) {
      const seconds = this.#hostSeconds;
      const take = (): void => {
        for (const [place, timed] of waiting.entries()) timed(seconds[place] ?? 0);
      };
      return [{ buffer: this.#commands.ring, offset: 0, bytes: 0, take }];
    }
    const { set, buffer } = this.#queries;
    this.#commands.encoder().resolveQuerySet(set, 0, 2 * waiting.length, buffer, 0);
    const take = (data: Uint8Array): void => {
      const nanoseconds = new BigUint64Array(data.buffer, data.byteOffset, 2 * waiting.length);
      for (const [place, timed] of waiting.entries()) {
        // A device may reset its clock between two readings.
        timed(Math.max(0, Number(nanoseconds[2 * place + 1] - nanoseconds[2 * place])) / 1e9);
      }
    };
    return [{ buffer, offset: 0, bytes: bytesPerLaunch * waiting.length, take }];
  }

  staged(): void {
    if (this.#waiting.length === 0) return;
    this.#waiting = [];
    this.#hostSeconds = [];
  }

  close(): void {
    this.#queries?.set.destroy();
    this.#queries?.buffer.destroy();
  }
}
