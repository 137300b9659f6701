// Shares a machine's cores among the ranks that run on it.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import koffi from "koffi";
import type { Group } from "../messages/group.js";

const maskBytes = 1024;
const cpusOf = (mask: Uint8Array): number[] =>
  [...Array(8 * mask.length).keys()].filter((cpu) => mask[cpu >> 3] & (1 << (cpu & 7)));

/** The processors that a process may use, as a mask. Only Linux binds processes. */
function affinityOf(pid: number): Uint8Array {
  const mask = new Uint8Array(maskBytes);
  if (process.platform === "linux")
    koffi.load(null).func("int sched_getaffinity(int, size_t, void *)")(pid, maskBytes, mask);
  return mask;
}

/** Open MPI's launcher, or its daemon, among this process's ancestors. */
function launcherProcess(): number | undefined {
  try {
    for (let pid = process.ppid; pid > 0; ) {
      if (/\/orte(run|d)$/.test(readlinkSync(`/proc/${pid}/exe`))) return pid;
      pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
    }
  } catch {
    // The next ancestor is another user's.
  }
  return undefined;
}

/**
 * Unless it is told otherwise, Open MPI 4 binds each of one or two ranks to a single core, which would leave the rest
 * of the machine idle. This undoes that. A binding or mapping that the user asked for stays.
 */
export function undoDefaultBinding(): void {
  const { env } = process;
  const asked = Object.keys(env).some((name) =>
    /^OMPI_MCA_(hwloc_base|rmaps)_.*(policy|cpu|rank_file|ppr)|^OMPI_MCA_orte_rankfile/.test(name),
  );
  if (!env.OMPI_MCA_orte_bound_at_launch || asked || Number(env.OMPI_COMM_WORLD_SIZE) > 2) return;
  const pid = launcherProcess();
  if (pid === undefined) return;
  const mask = affinityOf(pid);
  const setAffinity = koffi.load(null).func("int sched_setaffinity(int, size_t, void *)");
  for (const thread of readdirSync("/proc/self/task")) setAffinity(Number(thread), maskBytes, mask);
}

/** Each processor is split evenly among the ranks that may use it. `allowed` lists those of each rank. */
export function shareOf(allowed: readonly (readonly number[])[], rank: number): number {
  const users = new Map<number, number>();
  for (const cpu of allowed.flat()) users.set(cpu, (users.get(cpu) ?? 0) + 1);
  const share = allowed[rank].reduce((sum, cpu) => sum + 1 / (users.get(cpu) as number), 0);
  return Math.floor(share + 1e-9);
}

/** How many threads this rank should run. Every rank of `machine` calls it. */
export function threadsFor(machine: Group): number {
  const masks = machine.gatherBytes(affinityOf(0));
  const allowed = Array.from({ length: machine.size }, (_, rank) =>
    cpusOf(masks.subarray(rank * maskBytes, (rank + 1) * maskBytes)),
  );
  // The two differ where there are no masks, and under a container's quota.
  const cores = availableParallelism();
  const byMasks = cores === allowed[machine.rank].length;
  return Math.max(1, byMasks ? shareOf(allowed, machine.rank) : Math.floor(cores / machine.size));
}
