// The part of the CUDA driver API that Granum uses. Handles and addresses are plain numbers, as they stay below 2^53.
import { GranumError } from "@granum/compiler";
import koffi from "koffi";

/** Where a call puts its result. */
export type Out = [number];
export const out = (): Out => [0];

const handle = "uint64_t";
const size = "size_t";
const outHandle = "_Out_ uint64_t *";
const outInt = "_Out_ int *";

/** The exported symbols, of which some carry a version, and their parameters. Each returns a status. */
const prototypes = {
  cuInit: ["uint32_t"],
  cuDriverGetVersion: [outInt],
  cuGetErrorName: ["int", "_Out_ const char **"],
  cuGetErrorString: ["int", "_Out_ const char **"],
  cuDeviceGetCount: [outInt],
  cuDeviceGet: [outInt, "int"],
  cuDeviceGetName: ["void *", "int", "int"],
  cuDeviceGetAttribute: [outInt, "int", "int"],
  cuDevicePrimaryCtxRetain: [outHandle, "int"],
  cuDevicePrimaryCtxRelease_v2: ["int"],
  cuCtxSetCurrent: [handle],
  cuMemGetInfo_v2: [outHandle, outHandle],
  cuMemAlloc_v2: [outHandle, size],
  cuMemAllocManaged: [outHandle, size, "uint32_t"],
  cuMemGetAddressRange_v2: [outHandle, outHandle, handle],
  cuPointerGetAttribute: [outInt, "int", handle],
  cuMemFree_v2: [handle],
  cuMemHostAlloc: [outHandle, size, "uint32_t"],
  cuMemFreeHost: [handle],
  cuMemcpyAsync: [handle, handle, size, handle],
  cuMemsetD8Async: [handle, "uint8_t", size, handle],
  cuStreamCreate: [outHandle, "uint32_t"],
  cuStreamSynchronize: [handle],
  cuStreamWaitEvent: [handle, handle, "uint32_t"],
  cuStreamDestroy_v2: [handle],
  cuEventCreate: [outHandle, "uint32_t"],
  cuEventRecord: [handle, handle],
  cuEventQuery: [handle],
  cuEventSynchronize: [handle],
  cuEventElapsedTime: ["_Out_ float *", handle, handle],
  cuEventDestroy_v2: [handle],
  cuModuleLoadData: [outHandle, "const void *"],
  cuModuleGetFunction: [outHandle, handle, "const char *"],
  cuModuleUnload: [handle],
  /** The function, three sizes of the grid and three of a block, dynamic shared memory, the stream, the arguments. */
  cuLaunchKernel: [handle, ...Array<string>(7).fill("uint32_t"), handle, handle, handle],
  cuGraphCreate: [outHandle, "uint32_t"],
  /** The graph, the nodes that come first and their count, and a CUDA_KERNEL_NODE_PARAMS_v2. */
  cuGraphAddKernelNode_v2: [outHandle, handle, "const void *", size, "const void *"],
  cuGraphInstantiateWithFlags: [outHandle, handle, "uint64_t"],
  cuGraphLaunch: [handle, handle],
  cuGraphExecDestroy: [handle],
  cuGraphDestroy: [handle],
} as const;

/** Byte offsets in CUDA_KERNEL_NODE_PARAMS_v2. The members that are left out stay zero. */
export const kernelNode = { function: 0, grid: 8, block: 20, arguments: 40, bytes: 72 } as const;

export type DriverCall = keyof typeof prototypes;
export type Driver = Readonly<Record<DriverCall, (...args: unknown[]) => number>>;

export const status = { success: 0, outOfMemory: 2, noDevice: 100, notReady: 600 } as const;

export const attributes = {
  multiprocessors: 16,
  threadsPerMultiprocessor: 39,
  unifiedAddressing: 41,
  major: 75,
  minor: 76,
  concurrentManagedAccess: 89,
} as const;

export const flags = {
  streamNonBlocking: 1,
  eventWithTiming: 0,
  eventWithoutTiming: 2,
  hostMemoryMapped: 2,
  managedForAllStreams: 1,
} as const;

export function cannotStart(reason: string, fix: string, cause?: unknown): GranumError {
  return new GranumError("space", `The Cuda space cannot start: ${reason}. ${fix}`, cause ? { cause } : {});
}

let driver: Driver | undefined;

export function loadDriver(): Driver {
  if (driver) return driver;
  const file = process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1";
  try {
    const library = koffi.load(file);
    const functions = Object.entries(prototypes).map(([name, parameters]) => [
      name,
      library.func(`int ${name}(${parameters.map((type, k) => `${type} p${k}`).join(", ")})`),
    ]);
    driver = Object.fromEntries(functions) as Driver;
    return driver;
  } catch (error) {
    const fix =
      'Install the NVIDIA driver for CUDA 12 or later, or choose another space, such as "webgpu" or "threads".';
    throw cannotStart(`no NVIDIA driver was found (${file} did not load)`, fix, error);
  }
}

/** For example "CUDA_ERROR_OUT_OF_MEMORY: out of memory". */
export function describeStatus(api: Driver, code: number): string {
  const [name, text]: (string | null)[][] = [[null], [null]];
  const isKnown =
    api.cuGetErrorName(code, name) === status.success && api.cuGetErrorString(code, text) === status.success;
  return isKnown ? `${name[0]}: ${text[0]}` : `error ${code}`;
}

/** Host memory that the driver allocated, without a copy. */
export const bytesAt = (address: number, bytes: number): ArrayBuffer => koffi.view(BigInt(address), bytes);

/** An ArrayBuffer's contents never move. */
export const addressOf = (buffer: ArrayBuffer): number => Number(koffi.address(buffer));
