// A partition. WebGPU has one queue, which is in order for all of them, so a partition only keeps its faults apart.
import type { Queue as PartitionQueue, Transfers } from "@granum/core/backend";
import type { DeviceBlock, DeviceMemory } from "../memory/memory.js";
import { FirstError } from "./errors.js";
import type { Queue } from "./queue.js";
import { Reports } from "./reports.js";

export class Lane implements PartitionQueue<DeviceBlock> {
  readonly transfers: Transfers<DeviceBlock>;
  readonly faults = new FirstError();
  #reports: Reports | undefined;

  constructor(
    private readonly queue: Queue,
    memory: DeviceMemory,
    readonly concurrency: number,
  ) {
    this.transfers = {
      write: (...parameters) => memory.write(...parameters),
      read: (source, offset, target) => memory.read(source, offset, target, this.faults),
      copy: (...parameters) => memory.copy(...parameters),
    };
  }

  get reports(): Reports {
    const { device, commands, allReports } = this.queue;
    if (!this.#reports) {
      this.#reports = new Reports(device, commands, this.faults);
      allReports.add(this.#reports);
    }
    return this.#reports;
  }

  fence(): Promise<void> {
    return this.queue.finish(undefined, this.faults);
  }

  follow(): void {}

  whenDone(action: () => void): void {
    action();
  }

  async close(): Promise<void> {
    if (this.#reports && this.queue.allReports.delete(this.#reports)) this.#reports.close();
  }
}
