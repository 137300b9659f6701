// Keeps a thread on one core. Only Linux offers this.
import { readFileSync } from "node:fs";
import koffi from "koffi";

export const canPin = process.platform === "linux";

const maskBytes = 1024;

/** The first logical processor of the physical core that `cpu` is on. */
function coreOf(cpu: number): number {
  try {
    return Number.parseInt(readFileSync(`/sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`, "utf8"), 10);
  } catch {
    // Some containers hide the topology.
    return cpu;
  }
}

/** Binds the calling thread to the `thread`th processor that the process may use, taking whole cores first. */
export function pinThread(thread: number): void {
  const libc = koffi.load(null);
  const getAffinity = libc.func("int sched_getaffinity(int pid, size_t bytes, _Out_ uint8_t *mask)");
  const setAffinity = libc.func("int sched_setaffinity(int pid, size_t bytes, const uint8_t *mask)");
  const mask = new Uint8Array(maskBytes);
  if (getAffinity(process.pid, maskBytes, mask) !== 0) throw new Error(`sched_getaffinity gave errno ${koffi.errno()}`);
  const allowed = [...Array(8 * maskBytes).keys()].filter((cpu) => mask[cpu >> 3] & (1 << (cpu & 7)));
  const firsts = allowed.filter((cpu) => coreOf(cpu) === cpu);
  const cpu = [...new Set([...firsts, ...allowed])][thread % allowed.length];
  mask.fill(0)[cpu >> 3] = 1 << (cpu & 7);
  if (setAffinity(0, maskBytes, mask) !== 0) throw new Error(`sched_setaffinity gave errno ${koffi.errno()}`);
}
