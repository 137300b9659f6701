// One stage, loaded on the device: packs its arguments and launches it.
import type { Dispatch, GpuRole, Stage } from "@granum/compiler/gpu";
import { type Kernel, type SystemBuffer, scalarBytes } from "@granum/compiler/ir";
import type { Launch } from "@granum/core/backend";
import type { Context } from "./context.js";
import type { Epoch } from "./device/queue.js";
import { addressOf } from "./driver/api.js";
import type { CudaBlock } from "./memory.js";
import { entryName, type Field, headerLayout, type Translation, translate } from "./source/translate.js";

/** What all the dispatches of one launch share. */
export interface LaunchState {
  readonly launch: Launch<CudaBlock>;
  readonly temporaries: readonly SystemBuffer[];
  readonly temporaryBytes: readonly number[];
  readonly results: number;
  readonly launchId: number;
  /** Only for a kernel that can report. */
  readonly epoch: Epoch | undefined;
  readonly ticket: number;
}

const wordRange = 2 ** 32;

function setWide(data: DataView, offset: number, value: number): void {
  data.setUint32(offset, value % wordRange, true);
  data.setUint32(offset + 4, Math.floor(value / wordRange), true);
}

function setValue(data: DataView, scalar: Field["scalar"], offset: number, value: number): void {
  if (scalar === "f64") data.setFloat64(offset, value, true);
  else if (scalar === "f32") data.setFloat32(offset, value, true);
  else if (scalar === "i64" || scalar === "u64") setWide(data, offset, value);
  else data.setUint32(offset, value, true);
}

export class LoadedStage {
  readonly #translation: Translation;
  readonly #module: number;
  readonly #function: number;
  /** The pointers, then the address of the values in device memory, then the values, then the table for the driver. */
  readonly #data: DataView<ArrayBuffer>;
  readonly #valuesStart: number;
  readonly #table: number;

  constructor(
    private readonly context: Context,
    private readonly kernel: Kernel,
    private readonly stage: Stage,
  ) {
    const { device, nvrtc } = context;
    this.#translation = translate(kernel, stage);
    const { source, pointers, valuesBytes, valuesByAddress } = this.#translation;
    this.#module = device.get("cuModuleLoadData", nvrtc.compile(source, kernel.fastMath));
    context.modules.add(this.#module);
    this.#function = device.get("cuModuleGetFunction", this.#module, entryName);

    const argumentCount = pointers.length + 1;
    this.#valuesStart = 8 * argumentCount;
    const tableStart = this.#valuesStart + valuesBytes;
    this.#data = new DataView(new ArrayBuffer(tableStart + 8 * argumentCount));
    const base = addressOf(this.#data.buffer);
    this.#table = base + tableStart;
    for (let k = 0; k < argumentCount; k++) {
      const isStruct = k === pointers.length && !valuesByAddress;
      setWide(this.#data, tableStart + 8 * k, base + (isStruct ? this.#valuesStart : 8 * k));
    }
    setWide(this.#data, this.#valuesStart + headerLayout.gate, context.queue.gate);
  }

  get faults(): boolean {
    return this.#translation.faults;
  }

  get logs(): boolean {
    return this.#translation.logs;
  }

  run(dispatch: Dispatch, state: LaunchState): void {
    const { device, queue, staging, workspace } = this.context;
    const { pointers, valuesByAddress, valuesBytes } = this.#translation;
    const data = this.#data;
    for (let k = 0; k < pointers.length; k++) {
      const buffer = pointers[k];
      if (buffer.kind === "system") setWide(data, 8 * k, this.#addressOf(buffer, state));
      else {
        const { allocation, byteOffset } = state.launch.views[buffer.view];
        setWide(data, 8 * k, allocation.block.address + byteOffset + buffer.byteOffset);
      }
    }
    this.#packValues(dispatch, state);
    if (valuesByAddress) {
      const address = workspace.values(valuesBytes);
      staging.write(address, new Uint8Array(data.buffer, this.#valuesStart, valuesBytes));
      setWide(data, 8 * pointers.length, address);
    }
    device.enter();
    const { workgroupSize } = this.stage;
    const stream = queue.stream.handle;
    const code = device.api.cuLaunchKernel(
      this.#function,
      dispatch.grid[0],
      1,
      1,
      workgroupSize,
      1,
      1,
      0,
      stream,
      this.#table,
      0,
    );
    device.check("cuLaunchKernel", code);
  }

  #addressOf(buffer: SystemBuffer, state: LaunchState): number {
    const { queue, workspace } = this.context;
    switch (buffer.role as GpuRole) {
      case "results":
        return state.results;
      case "counter":
        return queue.counter;
      case "mailbox":
        return workspace.mailbox;
      case "temporary": {
        const index = state.temporaries.indexOf(buffer);
        return workspace.temporary(index, state.temporaryBytes[index]);
      }
    }
  }

  #packValues(dispatch: Dispatch, { launch, launchId, epoch, ticket }: LaunchState): void {
    const data = this.#data;
    const start = this.#valuesStart;
    const { valueCount } = this.kernel;
    for (const { scalar, slot, length, offset } of this.#translation.fields) {
      if (slot >= valueCount) setValue(data, scalar, start + offset, dispatch.values[slot - valueCount]);
      else {
        for (let k = 0; k < length; k++)
          setValue(data, scalar, start + offset + k * scalarBytes[scalar], launch.values[slot + k]);
      }
    }
    data.setUint32(start + headerLayout.launchId, launchId, true);
    if (!epoch) return;
    setWide(data, start + headerLayout.faultRecord, epoch.record.address);
    setWide(data, start + headerLayout.logLines, epoch.log?.address ?? 0);
    data.setUint32(start + headerLayout.epoch, epoch.id, true);
    data.setUint32(start + headerLayout.ticket, ticket, true);
  }

  /** Queued launches may still need the module. */
  dispose(): void {
    const { device, queue, modules } = this.context;
    if (!device.isUsable) return;
    queue.stream.synchronize();
    if (modules.delete(this.#module)) device.release("cuModuleUnload", this.#module);
  }
}
