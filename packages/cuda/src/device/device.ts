// One GPU and its primary context. Every driver call goes through here, so that none goes unchecked.
import { GranumError } from "@granum/compiler";
import {
  attributes,
  cannotStart,
  type Driver,
  type DriverCall,
  describeStatus,
  loadDriver,
  out,
  status,
} from "../driver/api.js";

/** After any of these the driver fails every call in the context, until the process ends. */
const stickyStatuses: ReadonlySet<number> = new Set([214, 220, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719]);

/** Lanes of a warp must be able to wait for each other, which came with Volta. */
const oldestArchitecture = 70;

/** The context that this thread last made current. */
let current = 0;

export function startDriver(): { api: Driver; devices: number } {
  const api = loadDriver();
  const devices = out();
  const code = api.cuInit(0) || api.cuDeviceGetCount(devices);
  if (code === status.noDevice || (code === status.success && devices[0] === 0)) {
    throw cannotStart(
      "the NVIDIA driver sees no GPU",
      "Check nvidia-smi and CUDA_VISIBLE_DEVICES, or choose another space.",
    );
  }
  if (code !== status.success) {
    throw cannotStart(`the NVIDIA driver failed (${describeStatus(api, code)})`, "Check it with nvidia-smi.");
  }
  return { api, devices: devices[0] };
}

export class Device {
  readonly api: Driver;
  readonly name: string;
  /** The compute capability, such as 90 for 9.0. */
  readonly architecture: number;
  readonly driverMajor: number;
  readonly residentThreads: number;
  /** Without this, the host would crash on touching managed memory while any kernel runs. */
  readonly sharesMemory: boolean;
  readonly #handle: number;
  readonly #context: number = 0;
  /** Set for good once the context is lost or closed. */
  #fatal: GranumError | undefined;

  constructor(readonly index: number) {
    const { api, devices } = startDriver();
    if (index >= devices) {
      throw cannotStart(`there is no device ${index}`, `Choose one from 0 to ${devices - 1}.`);
    }
    this.api = api;
    this.#handle = this.get("cuDeviceGet", index);
    const attribute = (name: keyof typeof attributes): number =>
      this.get("cuDeviceGetAttribute", attributes[name], this.#handle);
    const name = Buffer.alloc(256);
    this.call("cuDeviceGetName", name, name.length, this.#handle);
    this.name = name.toString("utf8", 0, name.indexOf(0));
    this.architecture = 10 * attribute("major") + attribute("minor");
    if (this.architecture < oldestArchitecture || !attribute("unifiedAddressing")) {
      throw cannotStart(`the ${this.name} is older than compute capability 7.0`, 'Choose the "webgpu" space instead.');
    }
    this.driverMajor = Math.floor(this.get("cuDriverGetVersion") / 1000);
    this.residentThreads = attribute("multiprocessors") * attribute("threadsPerMultiprocessor");
    this.sharesMemory = attribute("concurrentManagedAccess") !== 0;
    this.#context = this.get("cuDevicePrimaryCtxRetain", this.#handle);
  }

  get isUsable(): boolean {
    return this.#fatal === undefined;
  }

  /** Comes before any direct use of `api`. */
  enter(): void {
    if (this.#fatal) throw this.#fatal;
    if (current === this.#context || this.#context === 0) return;
    this.check("cuCtxSetCurrent", this.api.cuCtxSetCurrent(this.#context));
    current = this.#context;
  }

  check(name: DriverCall, code: number): void {
    if (code === status.success) return;
    const what = describeStatus(this.api, code);
    if (code === status.outOfMemory) {
      throw new GranumError(
        "memory",
        `The ${this.name} has too little free memory for ${name}. Dispose of some views.`,
      );
    }
    if (!stickyStatuses.has(code)) throw new GranumError("device", `${name} failed on the ${this.name} (${what}).`);
    this.#fatal = new GranumError(
      "device",
      `The ${this.name} stopped (${what}), and its views are lost. CUDA cannot recover from that, so restart the ` +
        "process. If a kernel has the option `unchecked`, remove it to find an access that is out of bounds.",
    );
    throw this.#fatal;
  }

  call(name: DriverCall, ...args: unknown[]): void {
    this.enter();
    this.check(name, this.api[name](...args));
  }

  /** Makes a call whose first parameter receives its result. */
  get(name: DriverCall, ...args: unknown[]): number {
    const result = out();
    this.call(name, result, ...args);
    return result[0];
  }

  /** Gives something back. A lost context has already taken everything with it. */
  release(name: DriverCall, handle: number): void {
    if (this.isUsable) this.call(name, handle);
  }

  memoryInfo(): { free: number; total: number } {
    const total = out();
    return { free: this.get("cuMemGetInfo_v2", total), total: total[0] };
  }

  close(): void {
    this.release("cuDevicePrimaryCtxRelease_v2", this.#handle);
    current = 0;
    this.#fatal ??= new GranumError("disposed", "This Cuda space is closed. Start a new one.");
  }
}
