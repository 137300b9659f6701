// All that one Cuda space holds on its device.
import type { GpuTarget } from "@granum/compiler/gpu";
import type { Device } from "./device/device.js";
import { DevicePool } from "./device/pool.js";
import { Queue } from "./device/queue.js";
import { Staging } from "./device/staging.js";
import { Stream } from "./device/stream.js";
import { Workspace } from "./device/workspace.js";
import { Nvrtc } from "./driver/nvrtc.js";
import { DeviceMemory, ManagedMemory } from "./memory.js";
import { cudaTarget } from "./source/translate.js";

export class Context {
  readonly nvrtc: Nvrtc;
  readonly target: GpuTarget;
  readonly queue: Queue;
  readonly staging: Staging;
  readonly workspace: Workspace;
  readonly memory: DeviceMemory;
  readonly managedMemory: ManagedMemory | undefined;
  /** The handles of the modules that are loaded. */
  readonly modules = new Set<number>();
  readonly #pool: DevicePool;

  constructor(readonly device: Device) {
    this.nvrtc = new Nvrtc(device.driverMajor, device.architecture);
    this.target = cudaTarget(device.residentThreads);
    const stream = new Stream(device);
    this.queue = new Queue(stream);
    this.staging = new Staging(stream);
    this.#pool = new DevicePool(stream);
    this.workspace = new Workspace(stream, this.#pool);
    this.memory = new DeviceMemory(this.queue, this.#pool, this.staging);
    this.managedMemory = device.sharesMemory ? new ManagedMemory(this.queue, this.#pool, this.staging) : undefined;
  }

  /** Other spaces may share the device's context, so everything is given back one by one. */
  close(): void {
    const { device, queue } = this;
    queue.stream.synchronize();
    queue.stream.poll();
    for (const module of this.modules) device.release("cuModuleUnload", module);
    this.modules.clear();
    for (const part of [this.managedMemory, this.#pool, this.staging, queue, queue.stream, device]) part?.close();
  }
}
