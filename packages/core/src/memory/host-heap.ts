// HostSpace's memory: one growable WebAssembly.Memory that views, CPU kernels and workers all share.
import { GranumError } from "@granum/compiler";
import type { Block, Memory } from "../backend/interface.js";
import { formatBytes } from "../text.js";
import { RangeAllocator } from "./range-allocator.js";

/** Some of the host heap. */
export interface HostBlock extends Block {
  /** A multiple of 64, and at least 4096. It may pass 2^31. */
  readonly address: number;
}

/** What a Wasm module needs to know to import the heap. */
export interface HostHeap {
  /**
   * Always shared, so that growth never detaches an array. A page that is not cross-origin isolated may make such
   * a memory too; it only cannot send it to a worker.
   */
  readonly memory: WebAssembly.Memory;
  /** Whether addresses are i64. */
  readonly memory64: boolean;
  readonly maximumPages: number;
}

const pageBytes = 65536;
const gibibyte = 2 ** 30;
const alignment = 64;
/** The first bytes stay unused: generated code subtracts small offsets from an address. */
const firstAddress = 4096;
/** Kept free at the end, so that a vector load that starts in a block never leaves the memory. */
const slack = 256;
/** Growing interrupts every worker, so grow in large steps. Untouched pages cost nothing. */
const leastGrowth = 256;

let capacity: 4 | 16 = 4;
let heap: HostHeap | undefined;
let buffer: ArrayBufferLike | undefined;
const buffers = new WeakSet<ArrayBufferLike>();
/** No byte from here up has been handed out, so all are still zero. */
let virgin = firstAddress;

function createHeap(): HostHeap {
  const maximumPages = (capacity * gibibyte) / pageBytes;
  if (capacity === 4) {
    const memory = new WebAssembly.Memory({ initial: leastGrowth, maximum: maximumPages, shared: true });
    return { memory, memory64: false, maximumPages };
  }
  const wide = { address: "i64", initial: BigInt(leastGrowth), maximum: BigInt(maximumPages), shared: true };
  const memory = new WebAssembly.Memory(wide as unknown as WebAssembly.MemoryDescriptor);
  return { memory, memory64: true, maximumPages };
}

/** The heap, which is made at the first call. */
export function hostHeap(): HostHeap {
  try {
    heap ??= createHeap();
  } catch (cause) {
    const fix =
      capacity === 16
        ? "16 GiB needs an engine with memory64, such as Node 24; or leave hostMemoryGiB at 4."
        : "Lift the limit on this process's address space (ulimit -v).";
    const problem = `HostSpace could not reserve ${capacity} GiB of addresses.`;
    capacity = 4;
    throw new GranumError("memory", `${problem} ${fix}`, { cause });
  }
  return heap;
}

/** Chooses the heap's size, which is fixed once the heap exists. */
export function sizeHostHeap(gibibytes: 4 | 16): void {
  if (gibibytes === capacity) return;
  if (heap) {
    const problem = `HostSpace is already in use with ${capacity} GiB.`;
    throw new GranumError("argument", `${problem} Pass hostMemoryGiB to initialize before the first view or kernel.`);
  }
  capacity = gibibytes;
  hostHeap();
}

export function hostHeapCapacity(): number {
  return capacity * gibibyte;
}

/** The heap's bytes as they are now. Arrays on an earlier buffer stay valid. */
export function hostBuffer(): ArrayBufferLike {
  if (!buffer) {
    buffer = hostHeap().memory.buffer;
    buffers.add(buffer);
  }
  return buffer;
}

/** Whether this is the heap, as it is now or as it was before it grew. */
export function isHostBuffer(candidate: ArrayBufferLike): boolean {
  return buffers.has(candidate);
}

function grow(pages: number): boolean {
  const { memory, memory64 } = hostHeap();
  try {
    memory.grow((memory64 ? BigInt(pages) : pages) as number);
  } catch {
    return false;
  }
  buffer = undefined;
  return true;
}

function extend(end: number): boolean {
  const pages = hostBuffer().byteLength / pageBytes;
  const missing = Math.ceil((end + slack) / pageBytes) - pages;
  if (missing <= 0) return true;
  const room = hostHeap().maximumPages - pages;
  if (missing > room) return false;
  return grow(Math.min(room, Math.max(missing, leastGrowth, pages >> 2))) || grow(missing);
}

const ranges = new RangeAllocator(firstAddress, extend);
/** Large views that lie a power of two apart compete for cache sets and memory banks, so each is followed by a gap. */
const leastStaggered = 65_536;
const stagger = 81 * 64;

function padded(bytes: number): number {
  return Math.max(1, Math.ceil(bytes / alignment)) * alignment + (bytes >= leastStaggered ? stagger : 0);
}

function bytesAt(address: number, length: number): Uint8Array {
  return new Uint8Array(hostBuffer(), address, length);
}

/** The memory of every CPU space. Each operation has finished when it returns. */
export const hostMemory: Required<Memory<HostBlock>> = {
  name: "HostSpace",
  widensNarrowScalars: false,

  allocate(bytes: number, zeroed: boolean): HostBlock {
    const size = padded(bytes);
    const address = ranges.take(size);
    if (address === undefined) {
      const larger = capacity === 4 ? " On Node 24, initialize({ hostMemoryGiB: 16 }) makes it larger." : "";
      const problem = `HostSpace, which holds ${capacity} GiB, has no room for ${formatBytes(bytes)}.`;
      throw new GranumError("memory", `${problem}${larger}`);
    }
    // On shared memory, a fill by bytes is three times slower.
    if (zeroed && address < virgin)
      new Float64Array(hostBuffer(), address, size / 8).fill(0, 0, (virgin - address) / 8);
    virgin = Math.max(virgin, address + size);
    return { address, bytes };
  },

  free(block: HostBlock): void {
    ranges.give(block.address, padded(block.bytes));
  },

  write(target: HostBlock, offset: number, source: Uint8Array): void {
    bytesAt(target.address + offset, source.length).set(source);
  },

  async read(source: HostBlock, offset: number, target: Uint8Array): Promise<void> {
    target.set(bytesAt(source.address + offset, target.length));
  },

  copy(target: HostBlock, targetOffset: number, source: HostBlock, sourceOffset: number, bytes: number): void {
    bytesAt(target.address + targetOffset, bytes).set(bytesAt(source.address + sourceOffset, bytes));
  },

  map(block: HostBlock): Uint8Array {
    return bytesAt(block.address, block.bytes);
  },
};
